#include "emu/debug/dap/editor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <memory>

#include "emu/debug/dap/conversation.hpp"

namespace gcn::debug::dap {
namespace {

/// Its pipes stay open until the process ends.
class EditorLink {
 public:
  // Without O_NONBLOCK, `open` would wait for ever if the adapter has gone.
  explicit EditorLink(const std::filesystem::path& directory)
      : connection_(open_pipe(directory / kRequestPipe, O_RDONLY),
                    open_pipe(directory / kAnswerPipe, O_WRONLY)) {
    while (!is_asked_to_launch_ && conversation_.serve_one(true)) {
    }
  }

  void serve(Session& session) { conversation_.serve_launch(session); }

 private:
  static int open_pipe(const std::filesystem::path& path, int access) {
    const int descriptor = open(path.c_str(), access | O_NONBLOCK | O_CLOEXEC, 0);
    if (descriptor < 0) throw Error("the editor has gone");
    fcntl(descriptor, F_SETFL, 0);
    return descriptor;
  }

  bool is_asked_to_launch_ = false;
  Connection connection_;
  Conversation conversation_{connection_, [this](const ClientRequest&) { is_asked_to_launch_ = true; }};
};

}  // namespace

Debugger::FrontEnd editor_front_end(const std::filesystem::path& directory) {
  return [directory, link = std::shared_ptr<EditorLink>()](Session& session) mutable {
    if (!link && unlink((directory / kEditorClaim).c_str()) == 0)
      link = std::make_shared<EditorLink>(directory);
    if (link) return link->serve(session);
    fmt::print(stderr,
               "gcnemu: note: process {} is not debugged: the editor follows only the first that launches a "
               "kernel\n",
               getpid());
    session.let_go(Session::Release::detach);
  };
}

}  // namespace gcn::debug::dap
