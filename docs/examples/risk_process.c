// Prints each unusually large trade, from the engine's first on, until Ctrl-C.
//
//   risk_process [ENGINE]
#include <signal.h>
#include <stdio.h>

#include <tapeline/tapeline.h>

static volatile sig_atomic_t is_interrupted = 0;

static void interrupt(int signal_number) { is_interrupted = signal_number; }

static int32_t should_give_up(void* context) {
  (void)context;
  return is_interrupted;
}

int main(int argc, char** argv) {
  signal(SIGINT, interrupt);
  signal(SIGTERM, interrupt);

  const tapeline_subscriber_options options = {
      .engine = argc > 1 ? argv[1] : NULL, .from = "start", .give_up = should_give_up};
  tapeline_handle alerts;
  tapeline_error error;
  tapeline_status status = tapeline_open_alerts(&options, &alerts, &error);

  while (status == TAPELINE_OK && !is_interrupted) {
    tapeline_alert alert;
    status = tapeline_wait_alert(alerts, INT64_MAX, &alert, &error);
    if (status != TAPELINE_OK) break;
    printf("%s: user '%s' traded %g, and the threshold is %g\n", alert.asset, alert.user_id, alert.amount,
           alert.threshold);
    fflush(stdout);
  }

  tapeline_close(alerts, NULL);
  if (is_interrupted) return 0;
  fprintf(stderr, "risk_process: %s\n", error.message);
  return 1;
}
