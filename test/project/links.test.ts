import { execSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { folderWith, ROOT } from "../support/cli.js";

const read = (file) => readFileSync(join(ROOT, file), "utf8");
const isPage = (file) => file.endsWith(".md");

function filesIn(folder) {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    if (["node_modules", "dist", ".git", ".cache"].includes(entry.name)) return [];
    const path = posix.join(folder, entry.name);
    return entry.isDirectory() ? filesIn(path) : [path];
  });
}

/** Asks npm, in a copy that has only the files' names. Packing the real folder would build it. */
function packed(files) {
  const manifest = JSON.stringify({ ...JSON.parse(read("package.json")), scripts: {} });
  const copies = files.map((file) => [file, /\.(npm|git)ignore$/.test(file) ? read(file) : ""]);
  const cwd = folderWith({ ...Object.fromEntries(copies), "package.json": manifest });
  const [report] = Object.values(JSON.parse(execSync("npm pack --dry-run --json", { cwd, stdio: "pipe" })));
  return report.files.map(({ path }) => path);
}

const withoutCodeBlocks = (text) => text.replace(/^ *```.*?^ *```/gms, "");

/** The targets of a page's links and images, apart from those that have a scheme. */
function linksIn(text) {
  const prose = withoutCodeBlocks(text).replace(/`[^`\n]*`/g, "");
  const found = prose.matchAll(/\]\(<?([^\s)>]+)|^\[[^\]]+\]: +(\S+)|<\w+ [^>]*?(?:href|src)="([^"]+)"/gm);
  return [...found].map(([, ...forms]) => forms.find(Boolean)).filter((target) => !/^[a-z]+:/.test(target));
}

/** As GitHub makes them. A heading that is repeated gets a number. */
function anchorsIn(text) {
  const slugs = [...withoutCodeBlocks(text).matchAll(/^#+ +(.+)$/gm)].map(([, heading]) =>
    heading
      .replace(/\]\(.*?\)/g, "")
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

function deadLinks(pages, files, textOf = read) {
  function works(page, link) {
    const [path, anchor] = decodeURI(link).split("#");
    const target = path ? posix.join(posix.dirname(page), path).replace(/\/$/, "") : page;
    if (!files.includes(target)) return !anchor && files.some((file) => file.startsWith(`${target}/`));
    return !anchor || (isPage(target) && anchorsIn(textOf(target)).includes(anchor));
  }
  return pages.flatMap((page) =>
    linksIn(textOf(page)).flatMap((link) => (works(page, link) ? [] : `${page}: ${link}`)),
  );
}

const inRepository = filesIn(".");

test("every link in the installed manual leads to a file and a heading in the package", () => {
  const inPackage = packed(inRepository);
  expect(inPackage).toEqual(expect.arrayContaining(["README.md", "CHANGELOG.md", "docs/limits.md"]));
  expect(deadLinks(inPackage.filter(isPage), inPackage)).toEqual([]);
});

test("every link in the repository's pages leads to a file and a heading in the repository", () => {
  expect(deadLinks(inRepository.filter(isPage), inRepository)).toEqual([]);
});

test("the check finds each kind of dead link, and passes live ones", () => {
  const live = "[a](b.md#init-and-dev) [`b`](#top) [c](../docs/) [d](https://example.com/x) `[e](code.md)`";
  const dead = '[f](c.md) [g](b.md#gone) ![h](B.md) [i](#in-code) <img src="x.png">\n[j]: ../src';
  const texts = {
    "docs/a.md": `# Top\n${live}\n${dead}\n\`\`\`\n# in code\n\`\`\``,
    "docs/b.md": "## `init` and `dev`",
  };
  expect(deadLinks(["docs/a.md"], Object.keys(texts), (file) => texts[file])).toEqual(
    ["c.md", "b.md#gone", "B.md", "#in-code", "x.png", "../src"].map((link) => `docs/a.md: ${link}`),
  );
});
