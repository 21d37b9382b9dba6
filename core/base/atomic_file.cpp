#include "core/base/atomic_file.h"

#include <cerrno>
#include <fcntl.h>
#include <random>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

#include "core/base/error.h"

namespace gw {

namespace fs = std::filesystem;

fs::path unusedPathBeside(const fs::path& target) {
  std::random_device entropy;
  return target.parent_path() / fmt::format("graphwright-{:08x}{:08x}.part", entropy(), entropy());
}

AtomicFile::AtomicFile(const fs::path& target, const fs::path& shownName)
    : shownName_(shownName.empty() ? target : shownName), target_(target) {
  struct stat existing{};
  const bool exists = ::stat(target.c_str(), &existing) == 0;
  if (exists && !S_ISREG(existing.st_mode)) {
    // Renaming over a device or a pipe would replace it.
    descriptor_ = ::open(target.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    if (exists && ::access(target.c_str(), W_OK) != 0) failWithErrno();
    if (exists) target_ = fs::canonical(target);  // A symbolic link stays a link.
    temporary_ = unusedPathBeside(target_);
    descriptor_ = ::open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (exists && descriptor_ >= 0) ::fchmod(descriptor_, existing.st_mode & 0777);
  }
  if (descriptor_ < 0) failWithErrno();
}

AtomicFile::~AtomicFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
  if (!temporary_.empty()) ::unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) failWithErrno();
    bytes.remove_prefix(written);
    size_ += written;
  }
}

void AtomicFile::commit() {
  if (temporary_.empty()) return;
  if (::fsync(descriptor_) != 0 || ::rename(temporary_.c_str(), target_.c_str()) != 0) failWithErrno();
  temporary_.clear();
}

void AtomicFile::failWithErrno() const {
  fail("cannot write {}: {}", shownName_.string(), std::generic_category().message(errno));
}

void writeFileAtomically(const fs::path& target, std::string_view bytes) {
  AtomicFile file(target);
  file.write(bytes);
  file.commit();
}

}  // namespace gw
