#pragma once

#include <httplib.h>

#include <filesystem>
#include <functional>
#include <string>

#include "vivace/core/json.hpp"

namespace vivace::app::serve {

/// An HTTP server for one person. It listens on loopback, and answers only requests whose path starts with its random
/// token and whose Host and Origin are its own. The token is in the path because a cookie would also be sent to every
/// other port of the machine.
class Http {
public:
    /// Port 0 takes any free one.
    explicit Http(int port);

    std::string link() const;

    /// Until stop(), which may come from another thread.
    void listen() { server_.listen_after_bind(); }
    void stop();

    /// POST api/NAME, with JSON both ways. An exception becomes {"error": MESSAGE}.
    void call(const std::string& name, const std::function<Json(const Json&)>& answer);

    /// PUT api/file?path=NAME writes the file that `place` chooses, and GET sends one to be saved.
    void files(std::size_t most_bytes, const std::function<std::filesystem::path(const httplib::Request&)>& place);

    /// GET NAME sends one of the program's own files.
    void page(const std::string& name, std::string_view content);

private:
    httplib::Server server_;
    std::string token_;
    int port_;
};

}  // namespace vivace::app::serve
