#include "tools/forward/cursor_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <fstream>
#include <set>

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "ipc/archive.hpp"
#include "ipc/layout.hpp"

namespace tapeline::forward {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_file_bytes = 4096;

std::string short_hash_of(std::string_view bytes) {
  return fmt::format("{:012x}", ipc::hash_of(bytes) >> 16);
}

std::string hash_of_assets(const std::vector<std::string>& assets) {
  return short_hash_of(to_bytes(std::set<std::string>(assets.begin(), assets.end())));
}

std::string line_of(std::string_view engine, std::string_view topic, std::string_view place,
                    std::string_view assets_hash) {
  const std::string fields = fmt::format("tapeline-cursor {} {} {} {}", engine, topic, place, assets_hash);
  return fmt::format("{} {:016x}\n", fields, ipc::hash_of(fields));
}

Descriptor open_file(const fs::path& path, int flags) {
  Descriptor file(open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) throw_system_error("cannot open " + path.string());
  return file;
}

void sync_folder(const fs::path& folder) {
  if (fsync(open_file(folder, O_RDONLY | O_DIRECTORY).get()) != 0)
    throw_system_error("cannot sync " + folder.string());
}

void make_private_folder(const fs::path& absolute_path) {
  fs::path folder;
  for (const fs::path& part : absolute_path) {
    if (fs::exists(folder /= part)) continue;
    if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST)
      throw_system_error("cannot make " + folder.string());
    sync_folder(folder.parent_path());
  }
}

// A lock that can be looked at without taking it, which would turn its rightful owner away.
int lock_whole(const Descriptor& file, int command, struct flock& lock) {
  lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
  return fcntl(file.get(), command, &lock);
}

bool is_in_use(const fs::path& cursor) {
  const Descriptor file(open((cursor.string() + ".lock").c_str(), O_RDONLY | O_CLOEXEC));
  struct flock lock {};
  return file && lock_whole(file, F_OFD_GETLK, lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace

CursorFile::CursorFile(const fs::path& path, std::string engine, std::string topic,
                       const std::vector<std::string>& assets)
    : path_(fs::weakly_canonical(fs::absolute(path))),
      engine_(std::move(engine)),
      topic_(std::move(topic)),
      assets_hash_(hash_of_assets(assets)) {
  if (!path_.has_filename() || (fs::exists(fs::symlink_status(path_)) && !fs::is_regular_file(path_)))
    throw UsageError(fmt::format("the cursor {} is not a file", path_.string()));
  make_private_folder(path_.parent_path());
  lock_ = open_file(path_.string() + ".lock", O_RDWR | O_CREAT | O_NOFOLLOW);
  if (struct flock lock{}; lock_whole(lock_, F_OFD_SETLK, lock) != 0) {
    if (errno != EAGAIN) throw_system_error("cannot lock " + path_.string());
    throw Error(fmt::format("the cursor {} is in use by another forwarder", path_.string()));
  }
  if (fs::exists(path_)) saved_ = read();
}

Cursor CursorFile::read() const {
  std::ifstream file(path_);
  if (!file) throw_system_error("cannot read " + path_.string());
  std::string text(max_file_bytes, '\0');
  text.resize(file.read(text.data(), std::ssize(text)).gcount());

  const std::vector<std::string> fields = absl::StrSplit(text, ' ');
  if (fields.size() != 6 || text != line_of(fields[1], fields[2], fields[3], fields[4])) {
    throw Error(fmt::format(
        "{} is damaged, or is not a cursor; remove it, and say where to go on with --from", path_.string()));
  }
  if (fields[1] != engine_ || fields[2] != topic_) {
    throw UsageError(fmt::format("the cursor {} is for the {} of engine '{}', not the {} of '{}'",
                                 path_.string(), fields[2], fields[1], topic_, engine_));
  }
  if (fields[4] != assets_hash_) {
    throw UsageError(
        fmt::format("the cursor {} is for another set of --asset; to go on from its place, give a new "
                    "--cursor and --from {}",
                    path_.string(), fields[3]));
  }
  return Cursor::parse(fields[3]);
}

void CursorFile::save(const Cursor& cursor) {
  if (saved_ == cursor) return;
  const std::string text = line_of(engine_, topic_, cursor.to_string(), assets_hash_);
  const std::string draft_path = path_.string() + ".draft";
  const Descriptor draft = open_file(draft_path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW);
  if (!write_all(draft.get(), std::as_bytes(std::span(text))) || fsync(draft.get()) != 0 ||
      rename(draft_path.c_str(), path_.c_str()) != 0)
    throw_system_error("cannot save the cursor " + path_.string());
  // If a crash undoes a later rename, results are only sent again. Without the first, they would be skipped.
  if (!saved_) sync_folder(path_.parent_path());
  saved_ = cursor;
}

std::string default_cursor_name(std::string_view kind, std::string_view topic, std::string_view identity,
                                const std::vector<std::string>& assets) {
  return fmt::format("{}-{}-{}-{}", kind, topic, hash_of_assets(assets), short_hash_of(identity));
}

std::vector<fs::path> idle_cursors_like(const fs::path& path) {
  const std::string name = path.filename();
  const std::string prefix = name.substr(0, name.rfind('-') + 1);
  std::vector<fs::path> found;
  for (const fs::path& other : fs::directory_iterator(path.parent_path())) {
    if (other.filename().string().starts_with(prefix) && !other.has_extension() && !is_in_use(other))
      found.push_back(other);
  }
  return found;
}

}  // namespace tapeline::forward
