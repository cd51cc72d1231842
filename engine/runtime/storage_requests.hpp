// The requests on the control socket that are about what is stored.
#pragma once

#include "engine/runtime/requests.hpp"

namespace tapeline::runtime {

void answer_sync(ipc::Connection& client, ArchiveReader request, const EngineParts& engine);
void answer_resume(ipc::Connection& client, ArchiveReader request, const EngineParts& engine);
void answer_locate(ipc::Connection& client, ArchiveReader request, const EngineParts& engine);
void answer_epochs(ipc::Connection& client, ArchiveReader request, const EngineParts& engine);
void answer_history(ipc::Connection& client, ArchiveReader request, const EngineParts& engine);
void answer_query(ipc::Connection& client, ArchiveReader request, const EngineParts& engine);

}  // namespace tapeline::runtime
