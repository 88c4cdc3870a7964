#pragma once

#include <exception>
#include <utility>

#include <boost/asio/co_spawn.hpp>

namespace runnerwatch::net {

// Starts a task whose exceptions leave through Loop::run; `detached` would discard them.
//
// g++ 12 destroys some temporaries twice inside a co_await expression. So tasks build their arguments in named
// locals and keep to one co_await a statement.
template <typename Executor>
void spawn(const Executor& executor, boost::asio::awaitable<void> task) {
  boost::asio::co_spawn(executor, std::move(task), [](const std::exception_ptr& error) {
    if (error) std::rethrow_exception(error);
  });
}

}  // namespace runnerwatch::net
