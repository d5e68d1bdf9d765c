import { type Document, isPair, isSeq, parseDocument, visit, type YAMLError } from "yaml";
import { z } from "zod";
import { SettingError } from "../server/options.js";
import { readText } from "./text-file.js";
import { expandVariables } from "./variables.js";

/** Ten aliases for each of the 10,000 levels allowed. Nested aliases that expand exponentially soon exceed it. */
const MAX_ALIASES = 100_000;

/** What people paste into a file. The parser's own message for these does not name the cause. */
const PASTED: readonly (readonly [RegExp, string])[] = [
  [/\u00a0/, "That line has a no-break space. Type a plain space"],
  [/(^|\s)\/[/*]/, "A comment starts with #, even in JSON"],
  [/^```/, "Remove the lines of ```"],
];

export interface YamlFile {
  readonly values: unknown;
  /** The same tree with each value as its source text, so that `1.10` is not the number 1.1. */
  readonly texts: unknown;
}

function settingAt(nodes: readonly unknown[]): string {
  const keys = nodes.flatMap((node, depth): PropertyKey[] => {
    if (isPair(node)) return [String(node.key)];
    return isSeq(node) ? [node.items.indexOf(nodes[depth + 1])] : [];
  });
  return z.core.toDotPath(keys);
}

/** Expands variables after parsing, so that a value is never read as YAML, and a variable in a comment is ignored. */
function expand(document: Document): void {
  visit(document, {
    Scalar(key, node, ancestors): void {
      if (key === "key" || typeof node.value !== "string") return;
      try {
        node.value = expandVariables(node.value, process.env);
      } catch (error) {
        throw new Error(`${settingAt([...ancestors, node])}: ${(error as Error).message}`);
      }
    },
  });
}

function explain({ message, linePos }: YAMLError, text: string): string {
  const line = text.split("\n")[(linePos?.[0].line ?? 0) - 1] ?? "";
  const hint = PASTED.find(([pattern]) => pattern.test(line))?.[1];
  // The first line only: the rest quotes the file, which may hold a secret.
  return message.replace(/:?\n.*/s, "") + (hint ? `. ${hint}` : "");
}

export async function readYaml(file: string): Promise<YamlFile> {
  try {
    // YAML lets a lone CR end a line, but the parser would run a comment on through it. `readText` leaves none.
    const text = await readText(file);
    const document = parseDocument(text, { merge: true, logLevel: "error" });
    if (document.errors[0]) throw new Error(explain(document.errors[0], text));
    expand(document);
    const values = document.toJS({ maxAliasCount: MAX_ALIASES });
    if (values === null) throw new Error("it has no settings. To serve the demo, give no file");
    visit(document, {
      Scalar(key, node): void {
        if (key !== "key" && typeof node.value !== "string") node.value = node.source;
      },
    });
    return { values, texts: document.toJS({ maxAliasCount: MAX_ALIASES }) };
  } catch (error) {
    throw new SettingError(`--config ${file}: ${(error as Error).message}`);
  }
}
