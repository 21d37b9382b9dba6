#include "core/base/subprocess.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

#include "core/base/error.h"

namespace gw {

TemporaryFolder::TemporaryFolder() {
  std::string name = (std::filesystem::temp_directory_path() / "graphwright-XXXXXX").string();
  if (!mkdtemp(name.data())) fail("{} cannot be made: {}", name, std::strerror(errno));
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code leftAsItIs;
  remove_all(path_, leftAsItIs);
}

ProgramEnd runProgram(std::vector<std::string> arguments, const std::filesystem::path& log,
                      const Progress& progress) {
  std::vector<char*> words;
  words.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  // A compiler finds its linker by the path, which a service may not have.
  std::string usualPath = "PATH=/usr/bin:/bin";
  std::array<char*, 2> bare{usualPath.data(), nullptr};

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, words[0], &files, &attributes, words.data(),
                                   std::getenv("PATH") ? environ : bare.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) return {};

  int status = -1;
  try {
    for (; waitpid(child, &status, WNOHANG) == 0; progress.throwIfCancelled())
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
  } catch (const Cancelled&) {
    kill(-child, SIGKILL);
    waitpid(child, &status, 0);
    throw;
  }
  return {true, status == 0};
}

}  // namespace gw
