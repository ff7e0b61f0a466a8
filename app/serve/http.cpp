#include "http.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <random>

#include "folder.hpp"
#include "vivace/core/text.hpp"
#include "vivace/engine/output/report.hpp"
#include "vivace/io/files.hpp"

namespace vivace::app::serve {
namespace {

using httplib::ContentReader;
using httplib::Request;
using httplib::Response;

struct TooLarge : InputError {
    using InputError::InputError;
};

/// Through a provider, which httplib leaves alone. A plain body it would compress, at seconds for a megabyte.
void send_text(Response& response, std::string text, const std::string& type) {
    const std::size_t size = text.size();
    response.set_content_provider(
        size, type, [text = std::move(text)](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
            return offset < text.size() && sink.write(&text[offset], std::min(length, text.size() - offset));
        });
}

void send_json(Response& response, int status, const Json& tree) {
    response.status = status;
    send_text(response, json_text(tree, -1), "application/json");
}

void send_error(const Request& /*request*/, Response& response, const std::exception_ptr& thrown) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Forbidden& error) {
        send_json(response, 403, {{"error", error.what()}});
    } catch (const TooLarge& error) {
        send_json(response, 413, {{"error", error.what()}});
    } catch (const InputError& error) {
        send_json(response, 400, {{"error", error.what()}});
    } catch (const Json::exception& error) {
        send_json(response, 400, {{"error", error.what()}});
    } catch (const std::exception& error) {
        send_json(response, 500, {{"error", error.what()}});
    }
}

/// Counts as it goes, since a body that is chunked or compressed does not tell its size.
void receive(const Request& request, const ContentReader& reader, std::size_t most, std::ostream& to) {
    if (request.is_multipart_form_data()) throw InputError("send the bytes themselves, not a form.");
    const auto told = parse_number<std::int64_t>(request.get_header_value("Content-Length")).value_or(0);
    std::size_t size = 0;
    const bool whole = std::cmp_less_equal(told, most) && reader([&](const char* bytes, std::size_t count) {
                           return (size += count) <= most && to.write(bytes, static_cast<std::streamsize>(count));
                       });
    if (size > most || std::cmp_greater(told, most))
        throw TooLarge("this is more than the limit of {}.", format_bytes(static_cast<double>(most)));
    if (!whole || !to.flush()) throw SystemError("the transfer broke off, or the disk is full.");
}

/// In a time that does not tell how much of it was right.
bool starts_with_secret(std::string_view text, std::string_view secret) {
    if (text.size() < secret.size()) return false;
    int difference = 0;
    for (std::size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
    return difference == 0;
}

/// Why a request is refused, or nothing. Any port will do, since a tunnel's end may have another than ours.
const char* refusal_of(const Request& request, const std::string& token) {
    static const std::regex loopback(R"((127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?)");
    const std::string host = request.get_header_value("Host");
    if (!std::regex_match(host, loopback)) return "the workbench answers only to localhost.";
    if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
        return "the workbench answers only its own pages.";
    if (!starts_with_secret(request.path, "/" + token + "/")) return "open the whole link that `vivace serve` printed.";
    return nullptr;
}

}  // namespace

Http::Http(int port) : port_(port) {
    std::random_device entropy("/dev/urandom");
    for (int word = 0; word < 4; ++word) token_ += fmt::format("{:08x}", entropy());

    // Plotly's WebGL traces compile code as they go, and it styles its elements in place.
    server_.set_default_headers(
        {{"Content-Security-Policy",
          "default-src 'self'; script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
          "img-src 'self' data: blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'"},
         {"X-Content-Type-Options", "nosniff"},
         {"Referrer-Policy", "same-origin"},
         {"Cache-Control", "no-store"}});
    server_.set_pre_routing_handler([this](const Request& request, Response& response) {
        const char* refusal = refusal_of(request, token_);
        if (refusal == nullptr) return httplib::Server::HandlerResponse::Unhandled;
        send_json(response, 403, {{"error", refusal}});
        return httplib::Server::HandlerResponse::Handled;
    });
    server_.set_exception_handler(send_error);
    server_.set_keep_alive_max_count(1);       // an idle connection would hold a thread, and a refused body be read on
    server_.set_payload_max_length(SIZE_MAX);  // receive() has our limits; newer versions would stop at 100 MB
    server_.set_tcp_nodelay(true);
    server_.set_read_timeout(60);
    server_.set_write_timeout(60);
    server_.new_task_queue = [] { return new httplib::ThreadPool(32); };
    server_.set_socket_options([](int socket) {  // in place of httplib's, which let another server share the port
        const int yes = 1;
        setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    if (port == 0) port_ = server_.bind_to_any_port("127.0.0.1");
    if (port_ < 0 || (port > 0 && !server_.bind_to_port("127.0.0.1", port)))
        throw InputError("cannot listen on port {}. Choose another with --port, or leave that out.", port);
}

std::string Http::link() const { return fmt::format("http://127.0.0.1:{}/{}/", port_, token_); }

void Http::stop() {
    while (!server_.is_running()) std::this_thread::yield();  // or listen() would miss it
    server_.stop();
}

void Http::call(const std::string& name, const std::function<Json(const Json&)>& answer) {
    server_.Post("/" + token_ + "/api/" + name,
                 [answer](const Request& request, Response& response, const ContentReader& reader) {
                     std::stringstream body;
                     receive(request, reader, 4'000'000, body);
                     const auto shallow = [](int depth, Json::parse_event_t, Json&) {
                         if (depth > 32) throw InputError("the request is nested too deeply.");
                         return true;
                     };
                     send_json(response, 200, answer(Json::parse(body, shallow)));
                 });
}

void Http::files(std::size_t most_bytes, const std::function<fs::path(const Request&)>& place) {
    const std::string route = "/" + token_ + "/api/file";
    server_.Put(route, [=](const Request& request, Response& response, const ContentReader& reader) {
        const fs::path file = place(request);
        publish(file, [&](const fs::path& partial) {
            std::ofstream stream(partial, std::ios::binary);
            receive(request, reader, most_bytes, stream);
        });
        send_json(response, 200, {{"path", file.string()}});
    });
    server_.Get(route, [](const Request& request, Response& response) {
        const fs::path file = inside(request.get_param_value("path"));
        if (!fs::is_regular_file(file)) return send_json(response, 404, {{"error", file.string() + " is not a file."}});
        // Never shown in place: a page among the user's files would run with the workbench's rights.
        response.set_header("Content-Disposition", "attachment");
        const auto stream = std::make_shared<std::ifstream>(file, std::ios::binary | std::ios::ate);
        if (!*stream) throw InputError("cannot read {}.", file.string());
        if (stream->tellg() == 0) return;
        response.set_content_provider(stream->tellg(), "application/octet-stream",
                                      [stream](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
                                          std::string block(std::min<std::size_t>(length, 1U << 20), '\0');
                                          stream->seekg(static_cast<std::streamoff>(offset));
                                          return stream->read(block.data(), std::ssize(block)) &&
                                                 sink.write(block.data(), block.size());
                                      });
    });
}

void Http::page(const std::string& name, std::string_view content) {
    const std::string type = name.ends_with(".js")    ? "text/javascript"
                             : name.ends_with(".css") ? "text/css"
                             : name.ends_with(".svg") ? "image/svg+xml"
                                                      : "text/html";
    server_.Get("/" + token_ + "/" + name, [=](const Request&, Response& response) {
        send_text(response, std::string(content), type + "; charset=utf-8");
    });
}

}  // namespace vivace::app::serve
