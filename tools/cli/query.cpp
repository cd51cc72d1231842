#include "tools/cli/commands.hpp"
#include "tools/cli/notes.hpp"
#include "tools/output/result_writer.hpp"

namespace tapeline::cli {

int query(const QueryArguments& arguments) {
  ipc::with_result_of(arguments.kind, [&]<class Result>(const Result&) {
    output::ResultWriter<Result, output::LiveRow<Result>> rows(arguments.format);
    jobs::Attendant attendant = at_terminal();
    attendant.end_results = [&] { rows.finish(); };
    jobs::query<Result>(arguments, attendant, [&](const Result& result) { rows.write(result); });
  });
  return exit_done;
}

}  // namespace tapeline::cli
