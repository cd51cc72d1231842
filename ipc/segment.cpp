#include "ipc/segment.hpp"

#include <fcntl.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <chrono>
#include <filesystem>
#include <thread>
#include <tuple>
#include <utility>

#include "ipc/system.hpp"

namespace tapeline::ipc {
namespace {

namespace interprocess = boost::interprocess;

// Two locks, so that whoever is clearing away a dead segment is not taken for its holder.
constexpr off_t creator_byte = 0;
constexpr off_t holder_byte = 1;

struct flock lock_on(off_t byte) {
  return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

bool try_lock(int descriptor, off_t byte) {
  auto lock = lock_on(byte);
  if (fcntl(descriptor, F_OFD_SETLK, &lock) == 0) return true;
  if (errno != EAGAIN && errno != EACCES) throw_system_error("cannot lock shared memory");
  return false;
}

struct stat status_of(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) throw_system_error("cannot examine shared memory");
  return status;
}

[[noreturn]] void throw_foreign(const std::string& name) {
  throw Error(shared_path(name) +
              " belongs to another user; choose another --name, or have that engine started with --group");
}

[[noreturn]] void throw_cannot_open(const std::string& name,
                                    const interprocess::interprocess_exception& error) {
  if (error.get_native_error() == EACCES) throw_foreign(name);
  throw_system_error("cannot open " + shared_path(name), error.get_native_error());
}

// Without this, a full /dev/shm would be a SIGBUS at the first touch of a page.
void reserve_pages(int descriptor, std::size_t bytes, const std::string& name) {
  // The clients of an engine that has just ended take a moment to let go of its memory.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  int code = 0;
  while (true) {
    code = posix_fallocate(descriptor, 0, static_cast<off_t>(bytes));
    if (code != EINTR && (code != ENOSPC || std::chrono::steady_clock::now() > deadline)) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (code == ENOSPC) {
    throw Error("/dev/shm is full: " + name + " needs " + std::to_string((bytes >> 20) + 1) +
                " MiB; free some space there or enlarge it (in Docker, --shm-size)");
  }
  if (code != 0) throw_system_error("cannot reserve " + shared_path(name), code);
}

// Makes a holder's lock end with its holder. By itself it lasts for as long as any process has a copy of
// the descriptor or of the mapping.
class Hold {
 public:
  Hold(int descriptor, void* start, std::size_t bytes)
      : descriptor_(descriptor), start_(start), bytes_(bytes) {}
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;

  // A child that has only just been forked or spawned still has its copies.
  ~Hold() {
    struct flock whole_file = {.l_type = F_UNLCK, .l_whence = SEEK_SET};
    if (getpid() == holder_) fcntl(descriptor_, F_OFD_SETLK, &whole_file);
  }

  // For when the parent is killed. Stand-ins keep the places of the copies, for the Segment's destructor.
  void drop_in_child() {
    // By the time that the child forks in turn, it may have put the number to another use.
    if (std::exchange(is_dropped_, true)) return;
    std::ignore = mmap(start_, bytes_, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    close(descriptor_);  // first, in case no other number is free
    if (const int stand_in = eventfd(0, EFD_CLOEXEC); stand_in != descriptor_) {
      dup3(Descriptor(stand_in).get(), descriptor_, O_CLOEXEC);
    }
  }

 private:
  int descriptor_;
  void* start_;
  std::size_t bytes_;
  pid_t holder_ = getpid();
  bool is_dropped_ = false;
};

}  // namespace

void Access::apply_to(const std::string& path) const {
  if (group && chown(path.c_str(), static_cast<uid_t>(-1), *group) != 0) {
    throw_system_error("cannot give " + path + " to group " + std::to_string(*group));
  }
  if (chmod(path.c_str(), group ? 0660 : 0600) != 0) throw_system_error("cannot set the mode of " + path);
}

std::string shared_path(const std::string& name) { return "/dev/shm/" + name; }

std::vector<std::string> segments_named(const std::string& prefix) {
  std::vector<std::string> names;
  for (const auto& file : std::filesystem::directory_iterator(shared_path(""))) {
    if (std::string name = file.path().filename(); name.starts_with(prefix)) names.push_back(std::move(name));
  }
  return names;
}

Segment::Segment(std::string name, interprocess::shared_memory_object object)
    : name_(std::move(name)), object_(std::move(object)) {}

std::optional<Segment> Segment::create(const std::string& name, std::size_t bytes, const Access& access) try {
  while (true) {
    Segment segment(name, {interprocess::open_or_create, name.c_str(), interprocess::read_write, 0600});
    if (!segment.is_own()) throw_foreign(name);
    if (!try_lock(segment.descriptor(), creator_byte)) return std::nullopt;
    if (!segment.has_name() || status_of(segment.descriptor()).st_size != 0) {
      // Clients may still be reading the old segment, so it is replaced and not reused.
      segment.remove();
      continue;
    }
    try {
      access.apply_to(shared_path(name));
      reserve_pages(segment.descriptor(), bytes, name);
      segment.map(interprocess::read_write);
    } catch (...) {
      segment.remove();
      throw;
    }
    return segment;
  }
} catch (const interprocess::interprocess_exception& error) {
  throw_cannot_open(name, error);
}

std::optional<Segment> Segment::open(const std::string& name, Mode mode) try {
  const auto boost_mode = mode == Mode::read_only ? interprocess::read_only : interprocess::read_write;
  Segment segment(name, {interprocess::open_only, name.c_str(), boost_mode});
  const auto status = status_of(segment.descriptor());
  // No engine opens a segment to everyone, so someone else put this one here.
  if (status.st_uid != geteuid() && (status.st_mode & S_IRWXO) != 0) throw_foreign(name);
  if (status.st_size == 0) return std::nullopt;
  segment.map(boost_mode);
  return segment;
} catch (const interprocess::interprocess_exception& error) {
  if (error.get_native_error() == ENOENT) return std::nullopt;
  throw_cannot_open(name, error);
}

void Segment::hold() {
  if (!try_lock(descriptor(), holder_byte)) throw Error(shared_path(name_) + " is held by another process");
  in_child_ = std::make_unique<InForkedChild>(
      [hold = std::make_shared<Hold>(descriptor(), data(), size())] { hold->drop_in_child(); });
}

bool Segment::is_held_by_another() const {
  if (descriptor() < 0) return false;
  auto lock = lock_on(holder_byte);
  if (fcntl(descriptor(), F_OFD_GETLK, &lock) != 0)
    throw_system_error("cannot examine " + shared_path(name_));
  return lock.l_type != F_UNLCK;
}

bool Segment::is_own() const { return status_of(descriptor()).st_uid == geteuid(); }

void Segment::remove() {
  if (has_name()) interprocess::shared_memory_object::remove(name_.c_str());
}

void Segment::let_go(std::size_t kept_bytes) {
  if (descriptor() < 0) return;
  const std::string kept(static_cast<const char*>(data()), kept_bytes);
  if (mmap(data(), size(), PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
      MAP_FAILED)
    throw_system_error("cannot let go of " + shared_path(name_));
  kept.copy(static_cast<char*>(data()), kept_bytes);
  object_ = {};
}

bool Segment::has_name() const {
  struct stat status {};
  return fstat(descriptor(), &status) == 0 && status.st_nlink != 0;
}

void Segment::map(interprocess::mode_t mode) {
  // Populated now, so that no page fault falls on a trade.
  region_ = interprocess::mapped_region(object_, mode, 0, 0, nullptr, MAP_POPULATE);
}

}  // namespace tapeline::ipc
