// A named piece of shared memory, and who holds it.
//
// Holding is an open-file-description lock. It outlasts SIGSTOP, works across PID namespaces and falls
// with SIGKILL, so nothing here depends on a timeout or a process id.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <boost/interprocess/mapped_region.hpp>
#include <boost/interprocess/shared_memory_object.hpp>

#include "ipc/in_forked_child.hpp"

namespace tapeline::ipc {

// Who may use an engine: its own user, and optionally one group.
struct Access {
  std::optional<gid_t> group;

  void apply_to(const std::string& path) const;
};

// Where the segment or socket of that name appears in the file system.
std::string shared_path(const std::string& name);

// The names of those that start so.
std::vector<std::string> segments_named(const std::string& prefix);

class Segment {
 public:
  enum class Mode { read_only, read_write };

  // Makes a zeroed segment with all of its pages reserved, replacing one left by a process that has died.
  // Returns nothing while the name's creator lives.
  static std::optional<Segment> create(const std::string& name, std::size_t bytes, const Access& access);

  // Returns nothing if the segment is absent or still being made.
  static std::optional<Segment> open(const std::string& name, Mode mode);

  Segment(Segment&&) = default;
  Segment& operator=(Segment&&) = default;
  ~Segment() { in_child_.reset(); }

  // Marks the segment as in use until this object, or its process, ends. A forked child then gets neither
  // the mark nor the memory.
  void hold();
  bool is_held_by_another() const;
  // Whether this user made it.
  bool is_own() const;

  // Takes the name away, unless it now belongs to another segment. Existing mappings stay valid.
  void remove();

  // Gives the memory back, for a segment that nobody writes any more. The start stays as it is, and the rest
  // then reads as zeros.
  void let_go(std::size_t kept_bytes);

  void* data() const { return region_.get_address(); }
  std::size_t size() const { return region_.get_size(); }

 private:
  Segment(std::string name, boost::interprocess::shared_memory_object object);

  int descriptor() const { return object_.get_mapping_handle().handle; }
  bool has_name() const;
  void map(boost::interprocess::mode_t mode);

  std::unique_ptr<InForkedChild> in_child_;  // is replaced, and ends, before the mapping that it names
  std::string name_;
  boost::interprocess::shared_memory_object object_;
  boost::interprocess::mapped_region region_;
};

}  // namespace tapeline::ipc
