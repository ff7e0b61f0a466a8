// The server. Addresses are relative, which puts the link's token before each.

/**
 * @param {string} address
 * @param {RequestInit} options
 */
async function request(address, options = {}) {
  const response = await fetch(address, options).catch(() => {
    throw new Error("The workbench's server does not answer. Is `vivace serve` still running?");
  });
  if (!response.ok) throw new Error((await response.json()).error);
  return response;
}

/**
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Calls[Name][0]} about
 * @returns {Promise<Calls[Name][1]>}
 */
export async function call(name, about) {
  return (await request(`api/${name}`, { method: "POST", body: JSON.stringify(about) })).json();
}

export const about = await call("about", {});

/** @param {string} path */
export const addressOf = (path) => `api/file?path=${encodeURIComponent(path)}`;

/** @param {string} path */
export const readText = async (path) => (await request(addressOf(path))).text();

/** @param {string} path */
export const readJson = async (path) => JSON.parse(await readText(path));

/**
 * A run's case with every default, or its study.
 * @param {Run} run
 */
export async function treeOf(run) {
  const path = `${run.path}/${run.model === "study" ? "study" : "case"}.toml`;
  return (await call("edit", { path, text: await readText(path) })).tree;
}

/**
 * @param {string} path
 * @param {Blob | string} body
 * @param {boolean} replace
 */
export async function write(path, body, replace = false) {
  await request(addressOf(path) + (replace ? "&replace=1" : ""), { method: "PUT", body });
  dispatchEvent(new Event("files"));
}

/** Counts them, so that a preview knows when a file of the same name may be another. */
export let uploads = 0;

/**
 * Copies files into a folder, and asks before it replaces one.
 * @param {File[]} files
 * @param {string} folder Empty, or ending in a slash.
 */
export async function upload(files, folder) {
  const present = await call("files", {});
  for (const file of files) {
    if (file.size > about.upload_limit) {
      throw new Error(`${file.name} is over the limit of ${about.upload_limit / 1e6} MB. Copy it into the folder yourself, or raise --max-upload.`);
    }
    const path = folder + file.name;
    const exists = present.includes(path);
    if (!exists || confirm(`Replace ${path}?`)) await write(path, file, exists);
    uploads += 1;
  }
}

/** @param {string} path */
export const folderOf = (path) => path.slice(0, path.lastIndexOf("/") + 1);

/**
 * What people call a case or a run.
 * @param {string} path
 */
export const nameOf = (path) => path.replace(/^runs\/|\/case\.toml$|\.toml$/g, "");

/**
 * The schema of a case's model and task, if there are such.
 * @param {Tree} tree
 * @returns {Schema | undefined}
 */
export function schemaOf(tree) {
  const tasks = about.models[String(tree.model).toLowerCase()]?.oneOf;
  return tasks?.find((task) => task.properties?.task.default === String(tree.task).toLowerCase()) ?? tasks?.[0];
}

/**
 * The unit of a case's times, if it runs in time.
 * @param {Tree} tree
 */
export const timeUnitOf = (tree) => schemaOf(tree)?.properties?.output.properties?.every?.["x-units"]?.[0] ?? "";
