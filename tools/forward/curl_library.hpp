// The functions of libcurl that are used, and owners of its handles.
#pragma once

#include <memory>

#include <curl/curl.h>

// These are also macros, which would take a member for the function.
#undef curl_easy_getinfo
#undef curl_easy_setopt

#include "ipc/lazy_library.hpp"

namespace tapeline::forward {

struct CurlLibrary {
  LazyLibrary library{"libcurl.so.4"};
  TAPELINE_LAZY_FUNCTION(curl_easy_cleanup);
  TAPELINE_LAZY_FUNCTION(curl_easy_getinfo);
  TAPELINE_LAZY_FUNCTION(curl_easy_init);
  TAPELINE_LAZY_FUNCTION(curl_easy_nextheader);
  TAPELINE_LAZY_FUNCTION(curl_easy_setopt);
  TAPELINE_LAZY_FUNCTION(curl_easy_strerror);
  TAPELINE_LAZY_FUNCTION(curl_free);
  TAPELINE_LAZY_FUNCTION(curl_multi_add_handle);
  TAPELINE_LAZY_FUNCTION(curl_multi_cleanup);
  TAPELINE_LAZY_FUNCTION(curl_multi_info_read);
  TAPELINE_LAZY_FUNCTION(curl_multi_init);
  TAPELINE_LAZY_FUNCTION(curl_multi_perform);
  TAPELINE_LAZY_FUNCTION(curl_multi_poll);
  TAPELINE_LAZY_FUNCTION(curl_multi_remove_handle);
  TAPELINE_LAZY_FUNCTION(curl_multi_strerror);
  TAPELINE_LAZY_FUNCTION(curl_slist_append);
  TAPELINE_LAZY_FUNCTION(curl_slist_free_all);
  TAPELINE_LAZY_FUNCTION(curl_url);
  TAPELINE_LAZY_FUNCTION(curl_url_cleanup);
  TAPELINE_LAZY_FUNCTION(curl_url_get);
  TAPELINE_LAZY_FUNCTION(curl_url_set);
  TAPELINE_LAZY_FUNCTION(curl_url_strerror);
};

inline const CurlLibrary& curl() {
  static const CurlLibrary library;
  return library;
}

template <class Handle, class Result>
using CurlOwner = std::unique_ptr<Handle, Result (*)(Handle*)>;

template <class Handle, class Result>
CurlOwner<Handle, Result> own(Handle* handle, Result (*release)(Handle*)) {
  if (handle == nullptr) throw Error("libcurl cannot start");
  return {handle, release};
}

}  // namespace tapeline::forward
