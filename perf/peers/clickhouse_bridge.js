// Runs SQL in an embedded ClickHouse. Each line in is a JSON string of SQL; each line out is
// {text, seconds} or {error}. The clock is read here, so that the pipe is not counted against ClickHouse.
const readline = require("node:readline");
const { Session } = require("chdb");

const session = new Session(process.argv[2]);

function answer(sql) {
  try {
    const start = process.hrtime.bigint();
    const text = session.query(sql, "CSV");
    return { text, seconds: Number(process.hrtime.bigint() - start) / 1e9 };
  } catch (error) {
    return { error: error.message };
  }
}

readline
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(answer(JSON.parse(line)))))
  .on("close", () => session.close());
