// Runs a game that was exported for the web as if it were a program:
//
//     node browser.js CHROMIUM PAGE ARGUMENTS...
//
// It prints the page's console, and ends with the game's exit code.

const { spawn } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");

const [chromium, page, ...given] = process.argv.slice(2);
const folder = path.dirname(page);
// The web's main loop needs its own display server, but that need not draw. The sound driver stays,
// as the engine waits for its thread on exit whether or not it was started.
const args = given.map((it) => (it == "--headless" ? "--disable-render-loop" : it));

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const FLAGS = [
  "--headless",
  // Chromium ends when this pipe closes, so also if we are killed.
  "--remote-debugging-pipe",
  `--user-data-dir=${path.join(folder, "profile")}`,
  // WebGL in software.
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  // As root it does not start otherwise.
  ...(process.getuid() == 0 ? ["--no-sandbox"] : []),
];

// A frame follows the last at once, as it does in a headless engine.
const NO_WAITING = `<script>
  requestAnimationFrame = (frame) => scheduler.postTask(() => frame(performance.now()));
</script>`;

/** Godot's own page, made to pass the arguments and to tell of the game's end. */
function adapt(html) {
  const start = "new Engine(GODOT_CONFIG)";
  if (!html.includes(start)) throw new Error(`the template's page has no \`${start}\``);
  const config = `args: ${JSON.stringify(args)}, onExit: (code) => gameEnded(String(code))`;
  html = html.replace("</head>", `${NO_WAITING}</head>`);
  return html.replace(start, () => `new Engine({ ...GODOT_CONFIG, ${config} })`);
}

function serve(request, response) {
  const file = path.join(folder, path.basename(request.url));
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return response.writeHead(404).end();
  response.writeHead(200, {
    "Content-Type": TYPES[path.extname(file)] ?? "application/octet-stream",
    // Without these a page gets no threads.
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Embedder-Policy": "require-corp",
  });
  response.end(file == page ? adapt(fs.readFileSync(file, "utf8")) : fs.readFileSync(file));
}

/** Drives Chromium by its DevTools protocol: JSON messages, each ended by a zero. */
function visit(url) {
  const browser = spawn(chromium, FLAGS, { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] });
  const [, , errors, commands, messages] = browser.stdio;
  let [id, unread, chatter] = [0, "", ""];
  const send = (method, params, sessionId) =>
    commands.write(JSON.stringify({ id: ++id, method, params, sessionId }) + "\0");
  const end = (code, problem) => {
    if (problem) console.log(`ERROR: ${problem}`);
    process.exitCode ||= code;
    send("Browser.close");
  };
  const text = (value) => value.description ?? value.value;
  const events = {
    "Target.attachedToTarget": ({ sessionId }) => {
      send("Inspector.enable", {}, sessionId);
      send("Runtime.enable", {}, sessionId);
      send("Runtime.addBinding", { name: "gameEnded" }, sessionId);
      send("Page.navigate", { url }, sessionId);
    },
    "Runtime.consoleAPICalled": ({ type, args }) => {
      const line = args.map(text).join(" ");
      // The page catches what goes wrong at the start, shows it, and then waits for ever.
      type == "error" && args[0]?.subtype == "error" ? end(1, line) : console.log(line);
    },
    "Runtime.bindingCalled": ({ payload }) => end(Number(payload)),
    "Runtime.exceptionThrown": ({ exceptionDetails: it }) =>
      end(1, it.exception ? text(it.exception) : it.text),
    "Inspector.targetCrashed": () => end(1, "the page crashed"),
  };

  messages.setEncoding("utf8").on("data", (data) => {
    const complete = (unread + data).split("\0");
    unread = complete.pop();
    for (const { method, params, result } of complete.map((it) => JSON.parse(it))) {
      events[method]?.(params);
      if (result?.targetId) send("Target.attachToTarget", { ...result, flatten: true });
    }
  });
  // A pipe breaks only as Chromium ends, which is dealt with below.
  for (const pipe of [commands, messages]) pipe.on("error", () => {});
  errors.on("data", (data) => (chatter += data));
  browser.on("close", () => {
    if (process.exitCode === undefined) console.log(`ERROR: Chromium ended early\n${chatter}`);
    process.exitCode ??= 1;
    server.close().closeAllConnections();
  });
  send("Target.createTarget", { url: "about:blank" });
}

const server = http.createServer(serve).listen(0, "127.0.0.1", () => {
  visit(`http://127.0.0.1:${server.address().port}/${path.basename(page)}`);
});
