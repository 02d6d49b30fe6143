import { afterAll } from 'vitest';
import { call } from './launch/ask.ts';

// Registered before a file's own hooks, so it runs after them.
afterAll(() => call(process.env.LAB_SHARED_SOCKET!, 'give back', process.pid));
