// Named files from a zip or a folder. No path leaves the root, none is repeated, and together they stay under a limit.

const MAX_ARCHIVE_BYTES = 2 ** 30;
const MAX_ARCHIVE_FILES = 20_000;
const ARCHIVE_TOO_LARGE = `it unpacks to more than the limit of ${MAX_ARCHIVE_BYTES} bytes or ${MAX_ARCHIVE_FILES} files`;

/** @typedef {{ path: string, size: number, read: () => Promise<Bytes> }} ListedFile */

/**
 * Gives the files by path, without any folders that enclose them all: a zipped folder equals the folder.
 * @param {Blob | PickedFile[]} source
 */
async function readArchive(source) {
  const listed = Array.isArray(source)
    ? source.map(({ path, content }) => ({ path, size: content.size, read: () => bytesOf(content) }))
    : await listZip(source);
  const kept = listed.map(withSafePath).filter(({ path }) => !path.split("/").some(isClutter));
  const size = kept.reduce((sum, file) => sum + file.size, 0);
  demand(size <= MAX_ARCHIVE_BYTES && kept.length <= MAX_ARCHIVE_FILES, ARCHIVE_TOO_LARGE);
  const paths = kept.map(({ path }) => path);
  refuseRepeats(paths);

  const enclosing = enclosingFolders(paths);
  /** @type {Map<string, Bytes>} */
  const files = new Map();
  for (const { path, read } of kept) files.set(path.slice(enclosing.length), await read());
  return files;
}

/**
 * @param {Blob} zip
 * @returns {Promise<ListedFile[]>}
 */
async function listZip(zip) {
  demand(zip.size <= MAX_ARCHIVE_BYTES, ARCHIVE_TOO_LARGE);
  const entries = [...new ZipReader(await bytesOf(zip)).entries()];
  refuseRepeats(entries.map(({ name }) => name));
  demand(entries.reduce((sum, { size }) => sum + size, 0) <= MAX_ARCHIVE_BYTES, ARCHIVE_TOO_LARGE);
  return entries.flatMap((entry) => {
    const path = entry.name.replaceAll("\\", "/");
    demand(!entry.isLink, `${JSON.stringify(path)} is a link; only plain files are accepted`);
    return path.endsWith("/") ? [] : [{ path, size: entry.size, read: () => unpackEntry(entry) }];
  });
}

/** @param {ListedFile} file */
function withSafePath(file) {
  const path = file.path.replace(/^(\.\/)+/, "");
  const escapes = path.split("/").some((part) => ["", ".", ".."].includes(part)) || /\p{Cc}/u.test(path);
  demand(!escapes, `the path ${JSON.stringify(path)} does not stay inside the archive`);
  return { ...file, path };
}

/**
 * Hidden files and folders, and those that macOS and Windows add by themselves.
 * @param {string} name
 */
function isClutter(name) {
  return name.startsWith(".") || ["__MACOSX", "Thumbs.db", "desktop.ini"].includes(name);
}

/** @param {string[]} names */
function refuseRepeats(names) {
  const seen = new Set();
  for (const name of names) {
    demand(!seen.has(name), `the name ${JSON.stringify(name)} is repeated`);
    seen.add(name);
  }
}

/** @param {string[]} paths */
function enclosingFolders(paths) {
  let prefix = "";
  for (const folder of paths[0]?.split("/").slice(0, -1) ?? []) {
    const longer = `${prefix}${folder}/`;
    if (!paths.every((path) => path.startsWith(longer))) break;
    prefix = longer;
  }
  return prefix;
}
