// The suites that need an API server share one, since starting it takes longer than most of them do.
import { afterAll, beforeAll, describe } from 'vitest';
import { awaitReadySuite } from '../health/await-ready.suite.ts';
import { awaitUnitSuite } from '../health/await-unit.suite.ts';
import { releaseSuite } from '../helm/install-release.suite.ts';
import { ControlPlane } from './control-plane.ts';
import { kubeSuite, restartSuite } from './kube.suite.ts';
import { leaseSuite } from './lease.suite.ts';

const plane = new ControlPlane();
beforeAll(() => plane.start(), 90_000);
afterAll(() => plane.stop());

describe('Kube', () => kubeSuite(plane));
describe('holdLease', () => leaseSuite(plane));
describe('installRelease', () => releaseSuite(plane));
describe('waits on plain objects', () => awaitReadySuite(plane));
describe('awaitUnit, with the real Flux controllers', () => awaitUnitSuite(plane));
describe('a restart of the API server', () => restartSuite(plane));
