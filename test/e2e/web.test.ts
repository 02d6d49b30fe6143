// One user's way through the page. The tests share it, and build on each other.
import { existsSync, mkdtempSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedLab, type Lab } from '../lab/harness.ts';
import { findChromium, openBrowser } from './support/browser.ts';
import { commandLine } from './support/command-line.ts';
import { handCheckout, type HandCheckout } from './support/hand-checkout.ts';

const env = `web${crypto.randomUUID().slice(0, 4)}`;
const markup = '<img src=x onerror=alert(1)>';
const password = 'typed: into "the" form';
let lab: Lab, browser: Browser, page: Page, checkout: HandCheckout, ui: ReturnType<Lab['spawn']>;
let launcher: string, origin: string, token: string, desktop: string;
const requests: { url: string; referer?: string }[] = [];
const pageErrors: string[] = [];

const dialog = () => page.getByRole('dialog');
const button = (name: string) => page.getByRole('button', { name, exact: true });
const link = (name: string) => page.getByRole('link', { name, exact: true });
const config = () => checkout.pull().then(() => checkout.read('apps/vault/config.yaml'));
/** All that the server has sent to the page since it was loaded, streams included. */
const received = () => page.evaluate<string>('received');

async function approve(verb: string, summary: string | RegExp) {
  await dialog().getByRole('button', { name: verb, exact: true }).click();
  await dialog().getByText(summary).waitFor();
  await button('Close').click();
}

async function tabTo(name: string) {
  await page.getByText(name, { exact: true }).waitFor();
  const focused = () => page.evaluate('document.activeElement.textContent');
  for (let presses = 0; presses < 50 && (await focused()) !== name; presses++)
    await page.keyboard.press('Tab');
  expect(await focused()).toBe(name);
}

async function curl(path: string, headers: string[], ...flags: string[]) {
  const argv = ['curl', '-sSi', '--header', '@-', ...flags, origin + path];
  return lab.output(argv, { input: headers.join('\n') });
}

beforeAll(async () => {
  const chromium = findChromium();
  lab = await sharedLab();
  // In place of the desktop's opener, one that notes its command line.
  desktop = mkdtempSync(join(lab.paths.work, 'desktop-'));
  writeFileSync(join(desktop, 'xdg-open'), '#!/bin/sh\nprintf %s "$*" >"$0.arguments"\n', { mode: 0o755 });
  ui = lab.spawn(['sh', '-c', 'PATH="$0:$PATH" exec pcloud ui', desktop]);
  const printed = new Promise<string>((resolve, reject) => {
    ui.stdout.once('data', (line) => resolve(String(line).trim()));
    void ui.result.then(({ stderr }) => reject(new Error(stderr)));
  });
  [launcher, browser] = await Promise.all([printed, openBrowser(lab, chromium)]);
  [, origin, token] = /url=(.*)\/#token=([\w-]+)/.exec(readFileSync(fileURLToPath(launcher), 'utf8')) as any;
  page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  page.on('request', (request) => requests.push({ url: request.url(), referer: request.headers().referer }));
  page.on('pageerror', (error) => pageErrors.push(error.message));
  page.on(
    'console',
    (message) => /Content.Security|Trusted/i.test(message.text()) && pageErrors.push(message.text()),
  );
  await page.addInitScript(`{
    const ownFetch = fetch;
    window.received = '';
    window.fetch = async (...request) => {
      const response = await ownFetch(...request);
      const note = new WritableStream({ write: (text) => void (received += text) });
      response.clone().body.pipeThrough(new TextDecoderStream()).pipeTo(note).catch(() => {});
      return response;
    };
  }`);
});

afterAll(async () => {
  await browser?.close();
  ui?.kill();
});

test('only its own page, with the token, is answered', async () => {
  const bearer = `Authorization: Bearer ${token}`;
  const status = async (...request: Parameters<typeof curl>) =>
    Number((await curl(...request)).split(' ')[1]);
  const wish = ['--data', JSON.stringify({ kind: 'create', name: env, settings: {} })];
  expect(await status('/api/catalog', [bearer, `Origin: ${origin}`])).toBe(200);
  expect(await status('/api/status', [])).toBe(401);
  expect(await status('/api/changes', [`${bearer}x`], ...wish)).toBe(401);
  expect(await status('/api/changes', [bearer, 'Origin: http://127.0.0.1:1'], ...wish)).toBe(403);
  expect(await status('/api/catalog', [bearer, 'Origin: null'])).toBe(403);
  expect(await status('/', [bearer, 'Host: localhost.example.com'])).toBe(403);
  expect(await status('/api/changes', [bearer], '--data', '{"kind":"remove"}')).toBe(400);
  expect(await curl('/', [])).toMatch(/content-security-policy: default-src 'none'; script-src 'self';/i);
  const listeners = await lab.output(['ss', '-Hltn', `sport = :${new URL(origin).port}`]);
  expect(listeners.trim().split(/\s+/)).toEqual([
    ...Array(3).fill(expect.any(String)),
    new URL(origin).host,
    '0.0.0.0:*',
  ]);

  await page.goto(origin);
  await page.getByText('the token is missing or wrong').waitFor();
});

test('the keyboard alone creates an environment', async () => {
  await page.goto(launcher);
  await tabTo('New environment');
  expect(page.url()).toBe(`${origin}/#/`);
  await page.keyboard.press('Enter');
  await tabTo('Review the change');
  await page.keyboard.press('Enter');
  await page.locator('#name:focus[aria-invalid=true]').waitFor();
  await page.keyboard.type(env);
  await page.keyboard.press('Enter');
  await dialog().getByText(`+name: ${env}`).waitFor();
  await page.keyboard.press('Escape');
  expect((await lab.kubectl('get', 'namespace', env)).stderr).toContain('NotFound');

  await page.keyboard.press('Enter');
  await tabTo('Create');
  await page.keyboard.press('Enter');
  await dialog().getByText(`${env} is ready`).waitFor();
  await page.keyboard.press('Escape');
  await page.getByRole('region', { name: env }).getByText('Ready').waitFor();
  checkout = await handCheckout(lab, env);
});

test('an app is found, its form names each problem, and the commit is the diff that was shown', async () => {
  await link(`Install an app in ${env}`).click();
  await link('Your own image').waitFor();
  await page.getByRole('searchbox').fill('Passwords');
  expect(await page.locator('.whole').allTextContents()).toEqual(['vaultwarden', 'Your own image']);
  await link('vaultwarden').click();
  await page.locator('#name').fill('vault');
  const smtp = page.getByRole('group', { name: 'SMTP' });
  await smtp.getByLabel('Port').fill('70000');
  await button('Review the change').click();
  await page.locator('.field', { hasText: /^Port/ }).getByText('Must be at most 65535.').waitFor();
  await page.locator('.field', { hasText: /^From/ }).getByText('Fill this in.').waitFor();

  const values = { Port: '', Host: 'mail.example.com', From: markup, Username: 'me', Password: password };
  for (const [label, value] of Object.entries(values)) await smtp.getByLabel(label).fill(value);
  await page.locator('#root_host').fill('vault.example.com');
  await button('Review the change').click();
  await page
    .locator('.field:has(#root_host:focus)')
    .getByText('The host vault.example.com is outside')
    .waitFor();
  await page.locator('#root_host').clear();
  await button('Review the change').click();
  const release = dialog().locator('details:has(> summary:has-text("release.yaml"))');
  await dialog().getByText(`from: "${markup}"`).first().waitFor();
  const shown = await release.locator('.added').allTextContents();
  await approve('Install', 'vault is ready');

  expect(await config()).toContain(markup);
  expect(await config()).not.toMatch(/signupsAllowed|size|port/);
  expect(checkout.read('apps/vault/manifests/release.yaml')).toBe(
    shown.map((line) => line.slice(1)).join(''),
  );
  await page.locator('.heading').getByText('Ready').waitFor();
});

test('a change that is overtaken shows its new diff, and keeps the stored secret', async () => {
  await link('Settings').click();
  await page.getByRole('switch', { name: 'Signups allowed' }).check();
  await button('Review the change').click();
  await dialog().getByText('+signupsAllowed: true').waitFor();
  await checkout.push(markup, {
    'apps/vault/config.yaml': (text) => text.replace('mail.example', 'post.example'),
  });
  await button('Apply').click();
  await dialog().getByText('This is not the diff that you approved').waitFor();
  expect(await dialog().textContent()).toContain('post.example.com');
  expect(await config()).not.toContain('signupsAllowed');
  await approve('Apply', 'vault is ready');
  expect(await config()).toMatch(/post\.example[^]*signupsAllowed: true/);
});

test('a secret is sent only when it is asked for', async () => {
  const { secrets } = await commandLine(lab).json(`app show vault --env ${env} --reveal`);
  expect(secrets['smtp.password']).toBe(password);
  await link('Summary').click();
  await button('Reveal adminToken').waitFor();
  expect(await received()).not.toContain(secrets.adminToken);
  await button('Reveal adminToken').click();
  await page.getByText(secrets.adminToken).waitFor();
  expect(await received()).toContain(secrets.adminToken);
  expect(await received()).not.toContain('typed: into');
});

test('logs are followed', async () => {
  await link('Logs').click();
  await page
    .getByRole('log')
    .getByText(/started .*vaultwarden/)
    .waitFor();
  await lab.output(['curl', '-sSk', `https://vault.${env}.lab.test/seen-live`]);
  await page.getByRole('log').getByText('GET /seen-live').waitFor();
});

test('a fault made elsewhere shows by itself, and a rollback from the history ends it', async () => {
  await link('Overview').first().click();
  await commandLine(lab).run(`app set vault --env ${env} --set tag=missing --no-wait`);
  const region = page.getByRole('region', { name: env });
  await region
    .getByText(/pull.*vaultwarden\/server:missing|missing.*pull/i)
    .first()
    .waitFor();

  await link(`History of ${env}`).click();
  await page.getByText(markup, { exact: true }).waitFor();
  expect(await page.locator('main img').count()).toBe(0);
  await page.getByRole('button', { name: 'Roll back to here' }).first().click();
  await dialog().getByText('-tag: missing').waitFor();
  await approve('Roll back', `${env} is back at`);
  expect(await config()).not.toContain('missing');
});

test('every view fits a phone, in light and in dark', async () => {
  await page.setViewportSize({ width: 320, height: 640 });
  const views = {
    '': '.item',
    catalog: '.item',
    [`history/${env}`]: '.rows',
    [`apps/${env}/vault`]: '.facts',
    [`apps/${env}/vault/settings`]: '.form',
  };
  for (const [view, content] of Object.entries(views)) {
    await page.goto(`${origin}/#/${view}`);
    await page.locator(content).first().waitFor();
    expect(await page.evaluate('document.documentElement.scrollWidth'), view).toBeLessThanOrEqual(320);
  }
  const brightness = async (colorScheme: 'light' | 'dark') => {
    await page.emulateMedia({ colorScheme });
    return Number(/\d+/.exec(await page.evaluate('getComputedStyle(document.body).backgroundColor')));
  };
  expect(await brightness('light')).toBeGreaterThan(200);
  expect(await brightness('dark')).toBeLessThan(50);
});

test('removing an app keeps its data', async () => {
  await button('Remove').click();
  await approve('Remove', 'vault is removed. Its volumes and secrets stay');
  await page.getByRole('region', { name: env }).getByText('No apps yet').waitFor();
  expect((await lab.get('pvc', '-n', env)).items).toHaveLength(1);
});

test('the token went nowhere, nothing came from elsewhere, and Ctrl-C leaves nothing behind', async () => {
  expect(statSync(fileURLToPath(launcher)).mode & 0o077).toBe(0);
  expect(readFileSync(join(desktop, 'xdg-open.arguments'), 'utf8')).toBe(launcher);
  expect(pageErrors).toEqual([]);
  expect(
    requests.filter(({ url, referer }) => referer || !(url === launcher || url.startsWith(origin))),
  ).toEqual([]);

  ui.kill('SIGINT');
  const { exitCode, stdout, stderr } = await ui.result;
  expect(exitCode, stderr).toBe(0);
  expect(stdout + stderr + requests.map(({ url }) => url.split('#')[0]).join()).not.toContain(token);
  expect(existsSync(fileURLToPath(launcher))).toBe(false);
  await page.getByText('pcloud does not answer').waitFor();
});
