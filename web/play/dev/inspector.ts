import { type DescMessage, fromJsonString, toBinary, toJsonString } from "@bufbuild/protobuf";
import { EmptySchema } from "@bufbuild/protobuf/wkt";
import type { ZoneClient } from "zoneline/client";
import { element, setText } from "../../common/dom.js";
import { failureText } from "../words.js";
import { examplesOf } from "./examples.js";
import { bytesAsJson, fetchSchemas, type Rules, type Schemas } from "./schemas.js";

const LINES_KEPT = 200;
const OBJECTS_LISTED = 100;
const LIST_PERIOD_MS = 250;

/** A message that can be sent, to a shared handler or, with an empty `handler`, to the level's game. */
interface Choice {
  readonly label: string;
  readonly handler: string;
  readonly input: DescMessage;
  readonly output: DescMessage | undefined;
  readonly example: string;
}

function choicesFor(handler: string, rules: Rules | undefined): Choice[] {
  const input = rules?.input;
  if (!input) return [];
  return examplesOf(input).map(([name, json]) => {
    return {
      label: `${handler || "level"}: ${name}`,
      handler,
      input,
      output: rules.output,
      example: JSON.stringify(json),
    };
  });
}

/** A panel that sends any game's messages and requests as JSON, and shows what arrives and the objects in view. */
export function showInspector(client: ZoneClient): void {
  const picker = element("select", { id: "message-kind", ariaLabel: "Message" });
  const text = element("textarea", { id: "message-json", ariaLabel: "JSON", rows: 3, spellcheck: false });
  const ask = element("button", { className: "primary", title: "For a request hook, which replies" }, "Request");
  const tell = element("button", { title: "For a message hook" }, "Send");
  const form = element("div", { className: "fields" }, picker, text, element("div", { className: "row" }, ask, tell));
  const log = element("div", { id: "message-log", role: "log" });
  const states = element("pre", { id: "private-states", hidden: true });
  const objects = element("pre", { id: "object-list" });
  const title = element("summary", { className: "label" }, "Messages and objects");
  const parts = [title, form, element("div", { className: "follows" }, log), states, objects];
  const open = matchMedia("(width > 600px)").matches;
  const panel = element("details", { className: "inspector panel", open }, ...parts);
  document.body.append(panel);

  let schemas: Promise<Schemas | undefined> = Promise.resolve(undefined);
  let level: Rules | undefined;
  let choices: Choice[] = [];
  const stateLines = new Map<string, string>();

  function print(className: "sent" | "heard" | "problem", line: string): void {
    log.append(element("p", { className }, line));
    if (log.childElementCount > LINES_KEPT) log.firstElementChild?.remove();
  }

  function pick(): void {
    text.value = choices[picker.selectedIndex]?.example ?? "";
  }

  /** What has been typed stays, if its kind of message is still there. */
  function offer({ shared }: Schemas): void {
    const picked = picker.value;
    choices = [...choicesFor("", level), ...[...shared].flatMap(([name, rules]) => choicesFor(name, rules))];
    picker.replaceChildren(...choices.map(({ label }) => element("option", { selected: label === picked }, label)));
    form.hidden = choices.length === 0;
    if (picker.value !== picked) pick();
  }

  async function send(asRequest: boolean): Promise<void> {
    const choice = choices[picker.selectedIndex];
    if (!choice) return;
    const { handler, input, output = EmptySchema } = choice;
    const game = client.game({ input, output, handler });
    const to = handler || "level";
    try {
      const message = fromJsonString(input, text.value);
      // The keys walk again. A message that could not be read keeps the focus, to be put right.
      text.blur();
      if (!asRequest && !game.send(message)) throw new Error("Not connected");
      print("sent", `${to} ${asRequest ? "request " : ""}${toJsonString(input, message)}`);
      if (!asRequest) return;
      const outcome = await game.request(message);
      if (outcome.ok) print("heard", `${to} reply ${bytesAsJson(output, toBinary(output, outcome.reply))}`);
      else print("problem", `${to} ${failureText(outcome.why)}`);
    } catch (error) {
      print("problem", (error as Error).message);
    }
  }

  async function rulesOf(handler: string): Promise<Rules | undefined> {
    const { seat } = client;
    const known = await schemas;
    return handler ? known?.shared.get(handler) : known?.levels.get(seat?.levelType);
  }

  /** A player in no level, as at a character screen, is offered the shared handlers. */
  async function followSeat(): Promise<void> {
    level = await rulesOf("");
    const known = await schemas;
    if (known) offer(known);
  }

  function listObjects(): void {
    const lines = [...client.objects.values()].slice(0, OBJECTS_LISTED).map(({ id, name, state }) => {
      return `${id} ${name} ${state.length > 0 ? bytesAsJson(level?.state, state) : ""}`;
    });
    setText(objects, lines.join("\n"));
  }

  // A restart may have changed the schemas. What arrives meanwhile waits for the new ones, in order.
  client.on("welcome", () => {
    schemas = fetchSchemas();
    // A player who is about to be seated again keeps what they have typed.
    if (!level) void followSeat();
  });
  for (const change of ["joined", "playing", "closed"] as const) client.on(change, followSeat);
  client.on("game", async ({ handler, payload }) => {
    print("heard", `${handler || "level"} ${bytesAsJson((await rulesOf(handler))?.output, payload)}`);
  });
  client.on("privateState", async ({ handler, payload }) => {
    const schema = (await rulesOf(handler))?.privateState;
    if (payload) stateLines.set(handler, `private ${handler || "level"} ${bytesAsJson(schema, payload)}`);
    else stateLines.delete(handler);
    setText(states, [...stateLines.values()].join("\n"));
    states.hidden = stateLines.size === 0;
  });
  picker.addEventListener("change", pick);
  for (const button of [ask, tell]) {
    button.addEventListener("click", () => {
      for (const each of [ask, tell]) each.classList.toggle("primary", each === button);
      void send(button === ask);
    });
  }
  // Enter does as the last button did, since most games use only one of the two.
  text.addEventListener("keydown", (event) => {
    if (event.key === "Escape") text.blur();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    void send(ask.classList.contains("primary"));
  });
  setInterval(() => panel.open && listObjects(), LIST_PERIOD_MS);
}
