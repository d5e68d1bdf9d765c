import { sep } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type PluginBuild } from "esbuild";

/** Zoneline's compiled code, which in a linked checkout is under no `node_modules`. */
const ENGINE = fileURLToPath(new URL("../..", import.meta.url));

/** These modules and all that they import, apart from installed packages. It runs none of them, so they may be broken. */
export async function withImports(modules: readonly string[]): Promise<string[]> {
  const files = new Set(modules);
  const setup = (bundler: PluginBuild): void => {
    bundler.onLoad({ filter: /./, namespace: "file" }, ({ path }) => {
      if (path.startsWith(ENGINE) || path.includes(`${sep}node_modules${sep}`)) return { contents: "" };
      files.add(path);
      return undefined;
    });
  };
  // The runner reports what is wrong with the code.
  await build({
    entryPoints: modules.map((path, index) => ({ in: path, out: String(index) })),
    bundle: true,
    platform: "node",
    format: "esm",
    outdir: "unused",
    write: false,
    logLevel: "silent",
    plugins: [{ name: "list files", setup }],
  }).catch(() => undefined);
  return [...files];
}
