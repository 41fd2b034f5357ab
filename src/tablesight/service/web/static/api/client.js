// Requests to /api/v1, which docs/api.md describes.

const OFFLINE = "Tablesight isn't answering. Check that it is still running on the laptop.";

/** A failure with a sentence for the players. `status` is 0 if no answer came. */
class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** `query` is an object or a list of pairs; empty values are left out. */
export function address(path, query = {}) {
  const pairs = Array.isArray(query) ? query : Object.entries(query);
  const search = String(
    new URLSearchParams(pairs.filter(([, value]) => value !== null && value !== undefined)),
  );
  return `/api/v1${path}${search && `?${search}`}`;
}

async function request(url, options) {
  const response = await fetch(url, options).catch(() => {
    throw new ApiError(OFFLINE, 0);
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(error ?? `Tablesight answered with error ${response.status}.`, response.status);
}

export async function get(path, query) {
  return (await request(address(path, query))).json();
}

export async function getPicture(path, query) {
  return createImageBitmap(await (await request(address(path, query), { cache: "no-store" })).blob());
}

export async function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(address(path), { method, headers, body: JSON.stringify(body) })).json();
}

export async function upload(method, path, file) {
  const body = new FormData();
  body.append("file", file);
  return (await request(address(path), { method, body })).json();
}
