// The user's own work, in the browser's storage. Only an edit puts a scenario here, and each has its own place,
// so opening an example, a file or a link never replaces any.
import { fromJson, toJson, type Work } from "./packing";

export interface Kept {
  id: string;
  work: Work;
}

const prefix = "stepwell:work:";
const lastKey = "stepwell:last";
const tabKey = `stepwell:open:${location.pathname}`;

/** Storage may be full, switched off, or hold something else. */
export function attempt<T>(action: () => T) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function read(id: string): Kept | undefined {
  return attempt(() => ({ id, work: fromJson(localStorage.getItem(prefix + id)!) }));
}

/** They sort by age. */
export function newId() {
  return `${Date.now()}-${Math.random().toString(36).slice(2)}`;
}

export function dateOf(id: string) {
  return new Date(parseInt(id));
}

/** Newest first. */
export function allKept(): Kept[] {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  const ids = keys.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
  return ids
    .sort()
    .reverse()
    .flatMap((id) => read(id) ?? []);
}

/** Returns how much of it there was room for. */
export function keep({ id, work }: Kept): "all" | "text" | "nothing" {
  const store = (part: Work) =>
    attempt(() => {
      localStorage.setItem(prefix + id, toJson(part));
      return true;
    });
  const fits = work.files.reduce((size, file) => size + file.bytes.length, 0) < 4 * 2 ** 20;
  return fits && store(work) ? "all" : store({ ...work, files: [] }) ? "text" : "nothing";
}

export function discard(id: string) {
  localStorage.removeItem(prefix + id);
}

/** Notes what is open, for a reload and for the next visit. Without an `id` it is unedited, and is noted whole. */
export function noteOpen(work: Work, id?: string) {
  const note = id ?? toJson(work);
  attempt(() => sessionStorage.setItem(tabKey, note));
  attempt(() => localStorage.setItem(lastKey, note));
}

function noted(note: () => string | null): { work: Work; id?: string } | undefined {
  return attempt(() => read(note()!) ?? { work: fromJson(note()!) });
}

export const openInThisTab = () => noted(() => sessionStorage.getItem(tabKey));
export const lastOpen = () => noted(() => localStorage.getItem(lastKey));

/** Tells of each piece of work that another tab changes. */
export function watchOtherTabs(changed: (id: string) => void) {
  addEventListener("storage", ({ key }) => {
    if (key?.startsWith(prefix)) changed(key.slice(prefix.length));
  });
}
