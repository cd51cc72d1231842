#include "engine/store/directory.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <fmt/core.h>

namespace tapeline::store {
namespace {

constexpr std::string_view description_name = "description";

}  // namespace

std::optional<Description> read_description(const Path& directory) {
  const Path path = directory / description_name;
  if (!std::filesystem::exists(path) && !std::filesystem::exists(shard_folder(directory, 0)))
    return std::nullopt;
  return FrameReader(path, FileKind::directory).read([](std::string_view payload) {
    auto description = from_bytes<Description>(payload);
    require(description.shard_count != 0 && !description.epochs.empty(), "it has no shard or no epoch");
    for (const Epoch& epoch : description.epochs)
      require(epoch.inherited.size() == description.shard_count, "an epoch lacks a shard");
    return description;
  });
}

void write_description(const Path& directory, const Description& description) {
  write_file(directory / description_name, FileKind::directory, description);
}

Path shard_folder(const Path& directory, std::uint32_t shard) {
  return directory / fmt::format("shard-{}", shard);
}

Descriptor lock_directory(const Path& directory) {
  make_directory(directory);
  Descriptor folder(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!folder) throw_system_error("cannot open " + directory.string());
  if (flock(folder.get(), LOCK_EX | LOCK_NB) == 0) return folder;
  if (errno != EWOULDBLOCK) throw_system_error("cannot lock " + directory.string());
  throw Error(
      fmt::format("{} is in use by another engine; stop it, or choose another --data", directory.string()));
}

}  // namespace tapeline::store
