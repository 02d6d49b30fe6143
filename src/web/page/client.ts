import type { Failure, Line } from '../protocol.ts';

class RequestError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

/** Moves the token out of the address bar, to where only this origin's tabs can read it. */
export function takeToken(): boolean {
  const token = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (!token) return false;
  localStorage.setItem('token', token);
  history.replaceState(null, '', '#/');
  return true;
}

export async function call<Answer>(path: string, options?: RequestInit): Promise<Answer> {
  return (await (await request(path, options)).json()) as Answer;
}

export async function follow<Item>(
  path: string,
  options: RequestInit,
  onItem: (item: Item) => void,
): Promise<void> {
  const reader = (await request(path, options)).body!.pipeThrough(new TextDecoderStream()).getReader();
  let partial = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (partial + chunk.value).split('\n');
    partial = lines.pop()!;
    for (const line of lines.map((text) => JSON.parse(text) as Line<Item>)) {
      if ('failure' in line) throw new RequestError(line.failure);
      onItem(line.item);
    }
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof RequestError) return error.failure;
  return {
    message: 'pcloud does not answer',
    hint: 'If `pcloud ui` has stopped, run it again and open its link.',
  };
}

async function request(path: string, options?: RequestInit): Promise<Response> {
  const headers = { Authorization: `Bearer ${localStorage.getItem('token') ?? ''}` };
  const response = await fetch(`/api${path}`, { ...options, headers });
  if (response.ok) return response;
  throw new RequestError((await response.json()) as Failure);
}
