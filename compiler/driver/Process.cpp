#include "driver/Process.h"

#include "driver/Files.h"

#include <llvm/Support/Errno.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Threading.h>

#include <csignal>
#include <cstring>
#include <iostream>
#include <map>
#include <sys/wait.h>
#include <unistd.h>

namespace stencilc::driver {
namespace {

namespace fs = std::filesystem;

volatile std::sig_atomic_t Received = 0;
volatile std::sig_atomic_t Child = 0;

void relay(int Signal) {
  Received = Signal;
  if (Child)
    kill(Child, Signal);
}

/// Moves the arguments to a response file if the system cannot pass so many.
Words withinLimits(const Words &Line, Scratch &Files) {
  const std::vector<llvm::StringRef> Arguments(Line.begin(), Line.end());
  if (llvm::sys::commandLineFitsWithinSystemLimits(Line[0], Arguments))
    return Line;
  // A launcher such as ccache must still see the compiler's name.
  const auto FirstFlag = std::find_if(Line.begin(), Line.end(), [](auto &Word) {
    return Word.starts_with('-');
  });
  std::string Text;
  llvm::raw_string_ostream Out(Text);
  for (const std::string &Word : llvm::make_range(FirstFlag, Line.end())) {
    llvm::sys::printArg(Out, Word, /*Quote=*/true);
    Out << '\n';
  }
  const std::string Path = Files.makeFolder() / "arguments";
  writeFile(Path, Text);
  return Words(Line.begin(), FirstFlag) + Words{"@" + Path};
}

int execute(const Words &Whole,
            llvm::ArrayRef<std::optional<llvm::StringRef>> Redirects,
            Scratch &Files) {
  if (Received)
    throw Interruption{Received};
  const Words Line = withinLimits(Whole, Files);
  const auto Program = llvm::sys::findProgramByName(Line[0]);
  if (!Program)
    throw FatalError("cannot find the program '" + Line[0] + "'");
  const std::vector<llvm::StringRef> Arguments(Line.begin(), Line.end());
  std::string Why;
  Child = llvm::sys::ExecuteNoWait(*Program, Arguments, std::nullopt, Redirects,
                                   /*MemoryLimit=*/0, &Why)
              .Pid;
  if (!Child)
    throw FatalError("cannot run '" + Line[0] + "': " + Why);
  int Status = 0;
  const bool Waited =
      llvm::sys::RetryAfterSignal(-1, waitpid, pid_t{Child}, &Status, 0) > 0;
  Child = 0;
  if (Received)
    throw Interruption{Received};
  if (!Waited)
    throw FatalError("lost '" + Line[0] + "': " + strerror(errno));
  return WIFEXITED(Status) ? WEXITSTATUS(Status) : Crashed;
}

[[noreturn]] void runAsWorker(const std::function<int(size_t)> &Task,
                              size_t Number) {
  int Status = Crashed;
  try {
    Status = Task(Number);
  } catch (const Interruption &) {
    Status = Crashed;
  } catch (const std::exception &Error) {
    std::cerr << "stencilc: error: " << Error.what() << '\n';
  }
  // The destructors that are still due belong to the parent.
  _exit(Status);
}

} // namespace

void relayInterruptions() {
  std::signal(SIGCHLD, SIG_DFL);
  for (int Signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    if (std::signal(Signal, SIG_IGN) != SIG_IGN) {
      // Without SA_RESTART, a signal ends a wait for any of several children.
      struct sigaction Action = {};
      Action.sa_handler = relay;
      sigaction(Signal, &Action, nullptr);
    }
}

Scratch::~Scratch() {
  std::error_code Ignored;
  if (!Root.empty())
    fs::remove_all(Root, Ignored);
}

fs::path Scratch::makeFolder() {
  if (Root.empty()) {
    // Like the compilers, survive a TMPDIR that does not exist.
    std::error_code Missing;
    if (Parent.empty())
      Parent = fs::temp_directory_path(Missing);
    std::string Name =
        fs::absolute(Missing ? "/tmp" : Parent) / "stencilc-XXXXXX";
    if (!mkdtemp(Name.data()))
      throw FatalError("cannot make '" + Name + "': " + strerror(errno));
    Root = Name;
  }
  fs::path Folder = Root / std::to_string(Folders++);
  fs::create_directory(Folder);
  return Folder;
}

int run(const Words &Line, Scratch &Files) { return execute(Line, {}, Files); }

Captured capture(const Words &Line, Scratch &Files) {
  const std::string Log = Files.makeFolder() / "output";
  const int Status = execute(Line, {"", Log, Log}, Files);
  return {Status, readFile(Log).value_or("")};
}

Captured captureErrors(const Words &Line, Scratch &Files) {
  const std::string Log = Files.makeFolder() / "errors";
  const int Status = execute(Line, {std::nullopt, std::nullopt, Log}, Files);
  return {Status, readFile(Log).value_or("")};
}

std::vector<int> runInParallel(size_t Count,
                               const std::function<int(size_t)> &Task) {
  const size_t Cores = llvm::hardware_concurrency().compute_thread_count();
  std::vector<int> Results(Count, Crashed);
  std::map<pid_t, size_t> Running;
  for (size_t Next = 0; !Running.empty() || (Next < Count && !Received);) {
    if (Next < Count && Running.size() < Cores && !Received) {
      const pid_t Worker = fork();
      if (Worker == 0)
        runAsWorker(Task, Next);
      if (Worker > 0) {
        Running[Worker] = Next++;
        continue;
      }
      if (Running.empty())
        throw FatalError(std::string("cannot fork: ") + strerror(errno));
    }
    for (const auto &[Worker, Number] : Running)
      if (Received)
        kill(Worker, Received);
    int Status = 0;
    const auto Ended = Running.find(wait(&Status));
    if (Ended == Running.end())
      continue;
    Results[Ended->second] = WIFEXITED(Status) ? WEXITSTATUS(Status) : Crashed;
    Running.erase(Ended);
  }
  if (Received)
    throw Interruption{Received};
  return Results;
}

} // namespace stencilc::driver
