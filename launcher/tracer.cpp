#include "tracer.h"

#include <elf.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstddef>
#include <cstring>
#include <optional>
#include <system_error>

#include "handover.h"
#include "text.h"

namespace hit {
namespace {

pid_t start_shell(const std::string& command, const std::function<bool()>& prepare) {
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child > 0) return child;
  if (prepare == nullptr || prepare()) execl("/bin/sh", "/bin/sh", "-c", command.c_str(), nullptr);
  _exit(127);
}

}  // namespace

int run_shell_command(const std::string& command) {
  int status = 0;
  waitpid(start_shell(command, nullptr), &status, 0);
  return status;
}

#if defined(__x86_64__) || defined(__aarch64__)
namespace {

using Arguments = std::array<unsigned long long, 6>;

#ifdef __x86_64__
constexpr unsigned kArchitecture = AUDIT_ARCH_X86_64;
Arguments arguments_in(const user_regs_struct& r) {
  return {r.rdi, r.rsi, r.rdx, r.r10, r.r8, r.r9};
}
#else
constexpr unsigned kArchitecture = AUDIT_ARCH_AARCH64;
Arguments arguments_in(const user_regs_struct& r) {
  return {r.regs[0], r.regs[1], r.regs[2], r.regs[3], r.regs[4], r.regs[5]};
}
#endif

enum class Effect {
  look,
  resolve,
  execute,
  list,
  write,
  open,
  open2,
  move,
  link,
  connect,
  trace,
  escape
};
constexpr int kNone = -1;
constexpr unsigned kBufferOfRealpath = 1023;  // glibc's realpath() gives readlink() this size.

// A system call, and which of its arguments hold what.
struct Call {
  unsigned number;
  Effect effect;
  int folder = kNone;  // The descriptor that a relative path starts from.
  int path = 0;        // The flags of an open come next, and so does the target of a move or link.
  // If given, the call matters only when one flag of this argument is set, or only when it isn't.
  int flags = kNone;
  unsigned flag = 0;
  bool matters_if_set = false;
};

// Older headers lack these, whose numbers are the same on every architecture.
constexpr unsigned kIoUringSetup = 425, kOpenat2 = 437, kFaccessat2 = 439, kFchmodat2 = 452;

constexpr Call kCalls[] = {
    {SYS_openat, Effect::open, 0, 1},
    {kOpenat2, Effect::open2, 0, 1},
    // With AT_EMPTY_PATH it is the C library's fstat(), of a file whose opening we saw.
    {SYS_newfstatat, Effect::look, 0, 1, 3, AT_EMPTY_PATH},
    {SYS_statx, Effect::look, 0, 1, 2, AT_EMPTY_PATH},
    {SYS_faccessat, Effect::look, 0, 1},
    {kFaccessat2, Effect::look, 0, 1},
    {SYS_readlinkat, Effect::resolve, 0, 1},
    {SYS_chdir, Effect::look},
    {SYS_execve, Effect::execute},
    {SYS_execveat, Effect::execute, 0, 1},
    {SYS_getdents64, Effect::list},
    {SYS_mkdirat, Effect::write, 0, 1},
    {SYS_mknodat, Effect::write, 0, 1},
    {SYS_unlinkat, Effect::write, 0, 1},
    {SYS_symlinkat, Effect::write, 1, 2},
    {SYS_fchmodat, Effect::write, 0, 1},
    {kFchmodat2, Effect::write, 0, 1},
    {SYS_fchownat, Effect::write, 0, 1},
    {SYS_utimensat, Effect::write, 0, 1},
    {SYS_truncate, Effect::write},
    {SYS_renameat, Effect::move, 0, 1},
    {SYS_renameat2, Effect::move, 0, 1},
    {SYS_linkat, Effect::link, 0, 1},
    {SYS_connect, Effect::connect},
    {SYS_ptrace, Effect::trace},
    {SYS_clone, Effect::trace, kNone, 0, 0, CLONE_UNTRACED, true},  // LeakSanitizer does this.
    {SYS_chroot, Effect::escape},
    {SYS_pivot_root, Effect::escape},
    {SYS_mount, Effect::escape},
    {SYS_setns, Effect::escape},
    {SYS_open_by_handle_at, Effect::escape},
    {kIoUringSetup, Effect::escape},
#ifdef __x86_64__
    {SYS_open, Effect::open},
    {SYS_stat, Effect::look},
    {SYS_lstat, Effect::look},
    {SYS_access, Effect::look},
    {SYS_readlink, Effect::resolve},
    {SYS_getdents, Effect::list},
    {SYS_creat, Effect::write},
    {SYS_mkdir, Effect::write},
    {SYS_mknod, Effect::write},
    {SYS_rmdir, Effect::write},
    {SYS_unlink, Effect::write},
    {SYS_symlink, Effect::write, kNone, 1},
    {SYS_chmod, Effect::write},
    {SYS_chown, Effect::write},
    {SYS_utime, Effect::write},
    {SYS_utimes, Effect::write},
    {SYS_rename, Effect::move},
    {SYS_link, Effect::link},
#endif
};
constexpr unsigned kForeignCall = std::size(kCalls);

// Tells the tracer each call's place in kCalls.
bool install_filter(bool sees_realpath) {
  constexpr unsigned short kLoad = BPF_LD | BPF_W | BPF_ABS, kIfEqual = BPF_JMP | BPF_JEQ | BPF_K;
  std::vector<sock_filter> program = {
      {kLoad, 0, 0, offsetof(seccomp_data, arch)},
      {kIfEqual, 1, 0, kArchitecture},
      {BPF_RET, 0, 0, SECCOMP_RET_TRACE | kForeignCall},
      {kLoad, 0, 0, offsetof(seccomp_data, nr)},
  };
  const sock_filter allow = {BPF_RET, 0, 0, SECCOMP_RET_ALLOW};
  for (unsigned i = 0; i < std::size(kCalls); ++i) {
    const Call& call = kCalls[i];
    const sock_filter stop = {BPF_RET, 0, 0, SECCOMP_RET_TRACE | i};
    if (call.effect == Effect::resolve && !sees_realpath) {
      const unsigned size = offsetof(seccomp_data, args) + 8 * (call.path + 2);
      program.insert(program.end(), {{kIfEqual, 0, 4, call.number},
                                     {kLoad, 0, 0, size},
                                     {kIfEqual, 0, 1, kBufferOfRealpath},
                                     allow,
                                     stop});
      continue;
    }
    if (call.flags == kNone) {
      program.insert(program.end(), {{kIfEqual, 0, 1, call.number}, stop});
      continue;
    }
    const unsigned flags = offsetof(seccomp_data, args) + 8 * call.flags;
    program.insert(program.end(), {{kIfEqual, 0, 4, call.number},
                                   {kLoad, 0, 0, flags},
                                   {BPF_JMP | BPF_JSET | BPF_K, 0, 1, call.flag},
                                   call.matters_if_set ? stop : allow,
                                   call.matters_if_set ? allow : stop});
  }
  program.push_back(allow);
  const sock_fprog filter = {static_cast<unsigned short>(program.size()), program.data()};
  // Without the flag, kernels before 5.16 take a filter for a sandbox, and slow its processes.
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) ==
              0 ||
          prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

bool submit_to_tracing(const TraceOptions& options) {
  if (options.shares_core) Handover::wake_without_preempting();
  return ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0 && raise(SIGSTOP) == 0 &&
         install_filter(options.sees_realpath);
}

// A process that waits at the start of a system call.
class StoppedCall {
 public:
  StoppedCall(pid_t process, Trace& trace, const std::function<void(const Access&)>& on_access)
      : process_(process), trace_(trace), on_access_(on_access) {}

  void report() {
    unsigned long index = 0;
    user_regs_struct registers{};
    iovec span = {&registers, sizeof registers};
    if (ptrace(PTRACE_GETEVENTMSG, process_, nullptr, &index) != 0 ||
        ptrace(PTRACE_GETREGSET, process_, NT_PRSTATUS, &span) != 0) {
      return lose_sight();
    }
    if (index >= kForeignCall) return void(trace_.blind_spot = "it runs a 32-bit program");
    arguments_ = arguments_in(registers);
    report(kCalls[index]);
  }

 private:
  using Kind = Access::Kind;

  void report(const Call& call) {
    const int next = call.path + 1;
    const auto path = [&] { return path_at(call.folder, call.path); };
    switch (call.effect) {
      case Effect::look:
      case Effect::resolve:
        return tell(Kind::look, path());
      case Effect::execute:
        return report_execution(path());
      case Effect::list:
        return tell(Kind::list, file_of(static_cast<int>(arguments_[0])));
      case Effect::write:
        return tell(Kind::write, path());
      case Effect::open:
        return report_opening(path(), arguments_[next]);
      case Effect::open2:
        return report_opening(path(), word_at(arguments_[next]).value_or(O_RDONLY));
      case Effect::move:
      case Effect::link:
        report_opening(path(), O_RDWR);  // Both change the time stamp of their source.
        return tell(call.effect == Effect::move ? Kind::move_to : Kind::write,
                    call.folder == kNone ? path_at(kNone, next) : path_at(next, next + 1));
      case Effect::connect:
        return report_connection();
      case Effect::trace:
        return void(trace_.was_in_the_way = true);
      case Effect::escape:
        trace_.blind_spot = "it reaches files in a way that can't be followed";
    }
  }

  void report_opening(const std::string& path, unsigned long long flags) {
    const bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    if ((flags & O_ACCMODE) != O_WRONLY && (flags & O_TRUNC) == 0) tell(Kind::look, path);
    if ((flags & (O_ACCMODE | O_CREAT)) != 0 && !is_nameless) tell(Kind::write, path);
  }

  void report_execution(const std::string& path) {
    trace_.has_begun = true;
    tell(Kind::execute, path);
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return;
    trace_.was_in_the_way |= (status.st_mode & (S_ISUID | S_ISGID)) != 0;
    // The kernel opens a script's interpreter by itself.
    char start[256] = {};
    const int file = open(path.c_str(), O_RDONLY);
    if (read(file, start, sizeof start - 1) > 2 && starts_with(start, {"#!"})) {
      const char* name = start + 2 + std::strspn(start + 2, " \t");
      tell(Kind::look, from_folder(AT_FDCWD, {name, std::strcspn(name, " \t\n")}));
    }
    close(file);
  }

  // A server may do the work, as those of sccache and Docker do. These only look up users.
  void report_connection() {
    const bool is_local = (word_at(arguments_[1]).value_or(0) & 0xffff) == AF_UNIX;
    const std::string name = is_local ? text_at(arguments_[1] + sizeof(sa_family_t)) : "";
    if (!contains(name, {"/nscd/", "/nslcd/", "/sss/", "/systemd/userdb/", "/winbindd/"})) {
      trace_.blind_spot = "it talks to a server";
    }
  }

  void tell(Kind kind, const std::string& path) {
    if (starts_with(path, {"/"})) on_access_({kind, path, process_});
  }

  std::string path_at(int folder, int path) {
    return from_folder(folder == kNone ? AT_FDCWD : static_cast<int>(arguments_[folder]),
                       arguments_[path] == 0 ? "" : text_at(arguments_[path]));
  }

  std::string from_folder(int descriptor, const std::string& path) {
    constexpr std::string_view kOwnFolder = "/proc/self/cwd/";
    if (starts_with(path, {kOwnFolder}))
      return from_folder(AT_FDCWD, path.substr(kOwnFolder.size()));
    return path.empty() || path[0] == '/' ? path : file_of(descriptor) + "/" + path;
  }

  std::string file_of(int descriptor) {
    const std::string link =
        "/proc/" + std::to_string(process_) +
        (descriptor == AT_FDCWD ? "/cwd" : "/fd/" + std::to_string(descriptor));
    char target[PATH_MAX];
    const ssize_t size = readlink(link.c_str(), target, sizeof target);
    if (size < 0) lose_sight();
    return {target, static_cast<size_t>(std::max<ssize_t>(size, 0))};
  }

  std::string text_at(unsigned long long address) {
    std::string text;
    for (size_t size = 0; text.size() < PATH_MAX; address += size) {
      char bytes[256];
      size = sizeof bytes - address % sizeof bytes;  // The next page may not be mapped.
      const iovec ours = {bytes, size}, theirs = {reinterpret_cast<void*>(address), size};
      if (process_vm_readv(process_, &ours, 1, &theirs, 1, 0) != static_cast<ssize_t>(size)) {
        // Some containers allow only the slower way.
        const size_t skipped = address % sizeof(long);
        const std::optional<long> word = word_at(address - skipped);
        if (!word) return "";
        size = sizeof(long) - skipped;
        std::memcpy(bytes, reinterpret_cast<const char*>(&*word) + skipped, size);
      }
      const size_t length = strnlen(bytes, size);
      text.append(bytes, length);
      if (length < size) break;
    }
    return text;
  }

  std::optional<long> word_at(unsigned long long address) {
    errno = 0;
    const long word = ptrace(PTRACE_PEEKDATA, process_, address, nullptr);
    if (errno == 0) return word;
    lose_sight();
    return std::nullopt;
  }

  void lose_sight() {
    const bool was_killed = errno == ESRCH;  // Its call is then never made.
    if (!was_killed) trace_.blind_spot = "one of its processes can't be inspected";
  }

  pid_t process_;
  Trace& trace_;
  const std::function<void(const Access&)>& on_access_;
  Arguments arguments_{};
};

}  // namespace

Trace trace_shell_command(const std::string& command, const TraceOptions& options,
                          const std::function<void(const Access&)>& on_access) {
  constexpr long kOptions = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                            PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
  Trace trace;
  const pid_t shell = start_shell(command, [&] { return submit_to_tracing(options); });
  Handover handover;
  for (pid_t process; (process = waitpid(-1, &trace.status, __WALL)) > 0;) {
    if (!WIFSTOPPED(trace.status)) {
      if (process == shell) break;
      continue;
    }
    const int event = trace.status >> 16, signal = WSTOPSIG(trace.status);
    if (event == PTRACE_EVENT_SECCOMP) {
      StoppedCall(process, trace, on_access).report();
    } else if (!trace.has_begun) {
      const bool is_filter_idle = event == PTRACE_EVENT_EXEC;  // It should have stopped that call.
      if (is_filter_idle || ptrace(PTRACE_SETOPTIONS, shell, nullptr, kOptions) != 0) {
        kill(shell, SIGKILL);
      }
    }
    // Each new process starts with a SIGSTOP that is meant for us.
    const long passed_on = event != 0 || signal == SIGSTOP ? 0L : signal;
    const auto resume = [&] { ptrace(PTRACE_CONT, process, nullptr, passed_on); };
    options.shares_core ? handover.pass_to(process, resume) : resume();
  }
  return trace;
}

#else
Trace trace_shell_command(const std::string&, const TraceOptions&,
                          const std::function<void(const Access&)>&) {
  return {};
}
#endif

}  // namespace hit
