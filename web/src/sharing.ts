// Work as a link, and as a copy of this page.
import { byId, make, saveAs, say } from "./dom";
import { pack, unpack, type Work } from "./packing";

const linkStart = "#s=";
const longestLink = 1_000_000; // half of what Chromium opens

/** The page before it has changed, with its code and its core. */
const pristine = document.documentElement.cloneNode(true) as HTMLElement;

function received(source: string, packed: string) {
  return unpack(packed).catch(({ message }: Error) => {
    throw new Error(`This ${source} can't be opened: it ${message}.`);
  });
}

export function workInLink() {
  return location.hash.startsWith(linkStart)
    ? received("link", location.hash.slice(linkStart.length))
    : undefined;
}

export function workInPage() {
  const packed = document.getElementById("lesson")?.textContent;
  return packed ? received("page's scenario", packed) : undefined;
}

/** So that a reload shows the user's work, and not the link's. */
export function leaveLink() {
  if (location.hash) history.replaceState(null, "", location.href.split("#")[0]);
}

export async function saveAsOneFile(work: Work) {
  const copy = pristine.cloneNode(true) as HTMLElement;
  copy.querySelector("#lesson")?.remove();
  copy.querySelector("#core")!.before(make("script", { id: "lesson", type: "text/plain" }, await pack(work)));
  saveAs(`${work.name}.html`, new Blob(["<!doctype html>\n", copy.outerHTML], { type: "text/html" }));
}

export async function share(work: Work) {
  const link = location.href.split("#")[0] + linkStart + (await pack(work));
  const fits = link.length <= longestLink;
  const isLocal = location.protocol === "file:" || /^(localhost|127\.|\[::1\])/.test(location.hostname);
  const field = byId<"input">("link");
  const copy = byId<"button">("copy-link");
  field.value = fits ? link : "";
  copy.disabled = !fits;
  copy.textContent = "Copy";
  copy.onclick = async () => {
    field.select();
    try {
      await navigator.clipboard.writeText(link);
      copy.textContent = "Copied";
    } catch {
      say(
        byId("link-warning"),
        "The browser doesn't let this page copy. The link is selected: copy it yourself.",
      );
    }
  };
  say(
    byId("link-warning"),
    !fits
      ? "This is too large for a link. Save it as one file instead."
      : isLocal
        ? "This page is on your own computer, so the link works only here. To send it to others, save it as one file."
        : "",
  );
  byId<"dialog">("sharing").showModal();
  field.select();
}
