import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { timingSafeEqual } from 'hono/utils/buffer';
import type { Failure } from './protocol.ts';

const self = ["'self'"];
const none = ["'none'"];

export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: none,
    scriptSrc: self,
    styleSrc: self,
    imgSrc: self,
    connectSrc: self,
    baseUri: none,
    formAction: none,
    frameAncestors: none,
    requireTrustedTypesFor: ["'script'"],
  },
  referrerPolicy: 'no-referrer',
  xFrameOptions: 'DENY',
  strictTransportSecurity: false,
});

export const neverCached: MiddlewareHandler = async (context, next) => {
  await next();
  context.header('Cache-Control', 'no-store');
};

/** Any web site can make its own name resolve to loopback. The port is free, for the sake of `ssh -L`. */
export const ownPageOnly: MiddlewareHandler = async (context, next) => {
  const { host = '', origin } = context.req.header();
  const isOwn =
    /^(127\.0\.0\.1|localhost)(:\d+)?$/.test(host) && (origin === undefined || origin === `http://${host}`);
  if (isOwn) return next();
  return context.json<Failure>({ message: 'pcloud answers only its own page, on this machine' }, 403);
};

/** In a header, since a cookie would go to every other port of this machine too. */
export function behindToken(token: string): MiddlewareHandler {
  return async (context, next) => {
    if (await timingSafeEqual(context.req.header('Authorization') ?? '', `Bearer ${token}`)) return next();
    return context.json<Failure>(
      { message: 'the token is missing or wrong', hint: 'Open the link that `pcloud ui` printed.' },
      401,
    );
  };
}
