#include "core/base/mapped_file.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>

#include "core/base/error.h"

namespace gw {
namespace {

std::int64_t modifiedNanoseconds(const struct stat& status) {
  return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

[[noreturn]] void failToRead(int code) {
  fail("cannot be read: {}", std::generic_category().message(code));
}

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) failToRead(errno);
  if (S_ISDIR(status.st_mode)) fail("is a folder, not a file");
  if (!S_ISREG(status.st_mode)) fail("is a pipe or a device; save its content to a file first");
  path_ = std::filesystem::absolute(path);
  size_ = status.st_size;
  inode_ = status.st_ino;
  modifiedNanoseconds_ = modifiedNanoseconds(status);

  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) failToRead(errno);
  if (size_ > 0) address_ = ::mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int code = errno;
  ::close(descriptor);
  if (address_ == MAP_FAILED) failToRead(code);
}

MappedFile::~MappedFile() {
  if (address_) ::munmap(address_, size_);
}

bool MappedFile::wasOverwritten() const {
  struct stat status{};
  if (::stat(path_.c_str(), &status) != 0 || status.st_ino != inode_) return false;
  return static_cast<std::size_t>(status.st_size) != size_ ||
         modifiedNanoseconds(status) != modifiedNanoseconds_;
}

}  // namespace gw
