"""A call that waits or works lets other threads run, and ends on Ctrl-C."""

import os
import signal
import subprocess
import sys
import threading

import market
import numpy as np
import pytest
import tapeline
from market import START_NS


def interrupted(call):
    """The signal comes from a thread, which can run only if the call has let go of the GIL."""
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        call()
    timer.join()


@pytest.fixture(autouse=True)
def _ctrl_c():
    """A shell starts its background jobs with the signal ignored."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.parametrize("client", [tapeline.Producer, tapeline.Subscriber])
def test_opening_without_an_engine(idle_engine, client):
    interrupted(lambda: client(engine=idle_engine.name))


@pytest.mark.parametrize("idle", ["adaptive", "spin", "sleep"])
def test_iterating_which_then_goes_on(engine, idle):
    with (
        tapeline.Subscriber(engine=engine.name, idle=idle) as alerts,
        tapeline.Producer(engine=engine.name) as feed,
    ):
        interrupted(lambda: list(alerts))
        feed.publish(START_NS, "A", amount=1)
        assert next(alerts).seq == 1


def test_a_result_that_comes_just_after_ctrl_c_is_kept(engine):
    with tapeline.Subscriber(engine=engine.name) as alerts, tapeline.Producer(engine=engine.name) as feed:
        for seq in range(1, 6):

            def interrupt_and_publish(asset=f"A{seq}"):
                os.kill(os.getpid(), signal.SIGINT)
                feed.publish(START_NS, asset, amount=1)

            before = alerts.cursor
            with pytest.raises(KeyboardInterrupt):
                (timer := threading.Timer(0.12, interrupt_and_publish)).start()
                alerts.wait()
            timer.join()
            assert alerts.cursor == before
            assert alerts.wait(30).seq == seq


def test_publishing_flushing_and_querying_while_the_engine_is_stalled(engine):
    with tapeline.Producer(engine=engine.name) as feed:
        engine.pause()
        interrupted(lambda: feed.publish_columns(market.trades(40_000)))
        assert 0 < feed.published < 40_000
        while feed.try_publish(START_NS, "A", 1):
            pass
        interrupted(lambda: feed.publish(START_NS, "A", 1))
        interrupted(feed.flush)
        interrupted(lambda: tapeline.query("trades", engine=engine.name))
        engine.resume()
        assert feed.flush().applied == feed.published


def test_a_run_over_endless_input(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    script = f"(echo time,asset,amount; exec yes {START_NS},A,0) > {pipe}"
    with subprocess.Popen(["sh", "-c", script]):
        interrupted(lambda: tapeline.run(pipe))


def test_another_thread_may_close_a_subscriber_which_ends_its_loop(engine):
    alerts = tapeline.Subscriber(engine=engine.name)
    threading.Timer(0.2, alerts.close).start()
    assert list(alerts) == []
    assert alerts.closed


def test_a_signal_handler_may_close_a_producer_that_waits(engine):
    feed = tapeline.Producer(engine=engine.name)
    engine.pause()
    signal.signal(signal.SIGINT, lambda *_: feed.close())
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(tapeline.UsageError, match="Producer is closed"):
        feed.publish_columns(time=np.full(40_000, START_NS), asset="A", price=np.ones(40_000))


def test_leaving_a_with_block_does_not_wait_for_an_engine_that_has_gone(engine):
    with tapeline.Producer(engine=engine.name) as feed:
        engine.stop(signal.SIGKILL)
        feed.publish(START_NS, "A", 1)
    engine.start()
    with tapeline.Subscriber("averages", engine=engine.name) as averages:
        assert averages.wait(30).value == 1


def test_the_interpreter_may_exit_while_a_daemon_thread_waits(engine):
    script = f"""if True:
        import threading, time, tapeline
        class SlowExit:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)
        slow_exit = SlowExit()
        threading.Thread(target=list, args=[tapeline.Subscriber(engine="{engine.name}")], daemon=True).start()
        time.sleep(0.1)
    """
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False, timeout=60)
    assert (ended.returncode, ended.stderr) == (0, b"")
