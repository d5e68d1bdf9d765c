import { readFile } from "node:fs/promises";

/** A UTF-8 file without its byte order mark, and with each line ended by "\n". */
export async function readText(file: string): Promise<string> {
  return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file)).replace(/\r\n?/g, "\n");
}
