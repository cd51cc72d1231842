"""librdkafka's mock cluster, on loopback and in this process. The tests use it too."""

import ctypes
from ctypes import c_char_p, c_int, c_int16, c_size_t, c_void_p
from types import TracebackType
from typing import Self

PARTITION_BYTES = 5 << 20  # beyond which a partition drops its oldest messages
PRODUCE_REQUEST, FETCH_REQUEST = 0, 1


class MockKafka:
    def __init__(self, brokers: int = 1) -> None:
        library = self._library = ctypes.CDLL("librdkafka.so.1")
        for name in ("conf_new", "new", "mock_cluster_new"):
            getattr(library, f"rd_kafka_{name}").restype = c_void_p
        library.rd_kafka_mock_cluster_bootstraps.restype = c_char_p
        library.rd_kafka_version_str.restype = c_char_p

        conf = c_void_p(library.rd_kafka_conf_new())
        library.rd_kafka_conf_set_log_cb(conf, None)
        self._host = c_void_p(library.rd_kafka_new(0, conf, None, c_size_t(0)))
        self._cluster = c_void_p(library.rd_kafka_mock_cluster_new(self._host, brokers))
        self._broker_ids = range(1, brokers + 1)
        self.brokers: str = library.rd_kafka_mock_cluster_bootstraps(self._cluster).decode()
        self.version: str = library.rd_kafka_version_str().decode()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self._library.rd_kafka_mock_cluster_destroy(self._cluster)
        self._library.rd_kafka_destroy(self._host)

    def create_topic(self, topic: str, partitions: int) -> None:
        self._command("topic_create", topic.encode(), partitions, 1)

    def set_up(self, is_up: bool) -> None:
        for broker in self._broker_ids:
            self._command("broker_set_up" if is_up else "broker_set_down", broker)

    def fail_topic(self, topic: str, error: int) -> None:
        self._library.rd_kafka_mock_topic_set_error(self._cluster, topic.encode(), error)

    def fail_requests(self, request: int, *errors: int) -> None:
        """The next requests of this kind get these of Kafka's error codes, in turn."""
        self._library.rd_kafka_mock_push_request_errors_array(
            self._cluster, c_int16(request), c_size_t(len(errors)), (c_int * len(errors))(*errors)
        )

    def mend(self) -> None:
        self.set_up(True)
        for request in (PRODUCE_REQUEST, FETCH_REQUEST):
            self._library.rd_kafka_mock_clear_request_errors(self._cluster, c_int16(request))

    def pose_as(self, other: "MockKafka") -> None:
        """Takes the other's cluster id, as if its topics were deleted. The mock has no call for either."""
        cluster_id = ctypes.string_at(other._cluster)
        if not cluster_id.startswith(b"mockCluster"):
            raise RuntimeError("this librdkafka's mock cluster does not start with its id")
        ctypes.memmove(self._cluster, cluster_id, len(cluster_id) + 1)

    def _command(self, name: str, *arguments: object) -> None:
        if error := getattr(self._library, f"rd_kafka_mock_{name}")(self._cluster, *arguments):
            raise RuntimeError(f"the mock cluster's {name} failed with error {error}")
