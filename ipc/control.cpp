#include "ipc/control.hpp"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <array>
#include <chrono>
#include <thread>

#include "ipc/layout.hpp"

namespace tapeline::ipc {
namespace {

void set_patience(const Descriptor& socket, timeval patience) {
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(socket.get(), SOL_SOCKET, option, &patience, sizeof patience);
}

Descriptor make_socket(int flags) {
  Descriptor made(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0));
  if (!made) throw_system_error("cannot make a socket");
  return made;
}

// Calls bind or connect.
int with_address(int (*call)(int, const sockaddr*, socklen_t), int socket, const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  return call(socket, reinterpret_cast<const sockaddr*>(&address), sizeof address);
}

ino_t inode_of(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

}  // namespace

Connection::Connection(Descriptor socket) : socket_(std::move(socket)) {
  set_patience(socket_, {.tv_sec = 3});
}

void Connection::wait_without_limit(WhileWaiting while_waiting) {
  set_patience(socket_, {});
  while_waiting_ = std::move(while_waiting);
}

std::optional<Connection> Connection::to_engine(std::string_view engine) {
  Connection connection(make_socket(0));
  const std::string path = socket_path(engine);
  if (with_address(connect, connection.socket_.get(), path) == 0) return connection;
  if (errno == ENOENT || errno == ECONNREFUSED || errno == EAGAIN || errno == EINTR) return std::nullopt;
  throw_system_error("cannot connect to " + path);
}

bool Connection::send(PacketKind kind, std::string_view payload) {
  std::string packet(1, static_cast<char>(kind));
  if (payload.size() > max_payload_bytes) throw UsageError("a request is at most 64 KiB");
  packet += payload;
  return TEMP_FAILURE_RETRY(::send(socket_.get(), packet.data(), packet.size(), MSG_NOSIGNAL)) > 0;
}

std::optional<Packet> Connection::receive() {
  while (while_waiting_ && !await(POLLIN, 20)) while_waiting_();
  std::array<char, 1 + max_payload_bytes> packet;
  const auto size = TEMP_FAILURE_RETRY(recv(socket_.get(), packet.data(), packet.size(), 0));
  if (size <= 0) return std::nullopt;
  return Packet{static_cast<PacketKind>(packet[0]), {packet.data() + 1, packet.data() + size}};
}

std::optional<std::vector<std::string>> Connection::ask(PacketKind kind, std::string_view payload) {
  std::vector<std::string> answer;
  if (!ask(kind, payload, [&](std::string& part) { answer.push_back(std::move(part)); })) return std::nullopt;
  return answer;
}

bool Connection::ask(PacketKind kind, std::string_view payload,
                     const std::function<void(std::string&)>& take) {
  if (!send(kind, payload)) return false;
  while (auto packet = receive()) {
    if (packet->kind == PacketKind::done) return true;
    if (packet->kind == PacketKind::failed) throw Error(packet->payload);
    if (packet->kind == PacketKind::misused) throw UsageError(packet->payload);
    take(packet->payload);
  }
  return false;
}

std::optional<std::vector<std::string>> ask_engine(std::string_view engine, PacketKind kind,
                                                   std::string_view payload) {
  auto connection = Connection::to_engine(engine);
  return connection ? connection->ask(kind, payload) : std::nullopt;
}

bool Connection::await(short events, int timeout_ms) {
  pollfd event{.fd = socket_.get(), .events = events};
  return TEMP_FAILURE_RETRY(poll(&event, 1, timeout_ms)) > 0;
}

void Connection::hang_up() { shutdown(socket_.get(), SHUT_RDWR); }

Listener::Listener(std::string_view engine, const Access& access)
    : path_(socket_path(engine)), socket_(make_socket(SOCK_NONBLOCK)) {
  unlink(path_.c_str());
  if (with_address(bind, socket_.get(), path_) != 0) throw_system_error("cannot make " + path_);
  inode_ = inode_of(path_);
  // Nobody can connect before listen(), so the mode is set in time.
  access.apply_to(path_);
  if (listen(socket_.get(), SOMAXCONN) != 0) throw_system_error("cannot listen on " + path_);
}

Listener::~Listener() {
  // If /dev/shm was wiped, the name may be another engine's by now.
  if (inode_of(path_) == inode_) unlink(path_.c_str());
}

std::optional<Connection> Listener::accept(int timeout_ms) {
  pollfd event{.fd = socket_.get(), .events = POLLIN};
  if (poll(&event, 1, timeout_ms) <= 0) return std::nullopt;
  Descriptor accepted(accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (accepted) return Connection(std::move(accepted));
  // Out of descriptors, most likely. The client stays in the queue, so do not spin on it.
  std::this_thread::sleep_for(std::chrono::milliseconds(timeout_ms));
  return std::nullopt;
}

}  // namespace tapeline::ipc
