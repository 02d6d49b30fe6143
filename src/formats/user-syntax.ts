// From a user's bytes to one YAML document. No message quotes the source, which may hold a secret.
import {
  Composer,
  Lexer,
  LineCounter,
  Parser,
  isScalar,
  type CST,
  type Document,
  type ErrorCode,
} from 'yaml';
import { lineNumberOf } from './text-edits.ts';
import { invalidAt, MAX_FILE_BYTES, MAX_NESTING, MAX_VALUES, tooDeep } from './user-input.ts';

export const QUOTE_IT = "If it is text, put the whole value in 'single quotes'.";
const ALIGN_IT = `Write "key: value" with a space after the colon, and line up the keys of one level. ${QUOTE_IT}`;
const MAX_TOKENS = MAX_VALUES * 10;

const SYNTAX_ERRORS: Partial<Record<ErrorCode, [cause: string, hint: string]>> = {
  TAB_AS_INDENT: ['a tab is used to indent', 'Indent with spaces.'],
  BAD_INDENT: ['the indent is wrong, or a bracket is not closed', ALIGN_IT],
  BAD_DQ_ESCAPE: ['a backslash in double quotes starts an unknown escape', QUOTE_IT],
  BAD_SCALAR_START: ['a value starts with a character that YAML reserves', QUOTE_IT],
  BLOCK_AS_IMPLICIT_KEY: ['a value holds ": ", or the next line is indented too far', ALIGN_IT],
  MULTILINE_IMPLICIT_KEY: ['a key has no ": " after it', ALIGN_IT],
  MISSING_CHAR: ['a closing quote, a bracket, a comma or the ": " after a key is missing', ALIGN_IT],
  TAG_RESOLVE_FAILED: ['a value starts with "!", which YAML takes for a tag', QUOTE_IT],
};

export interface UserDocument {
  document: Document.Parsed | undefined;
  text: string;
  placeOf: (offset: number) => string;
}

export function parseUserDocument(fileName: string, bytes: Uint8Array): UserDocument {
  const text = decode(fileName, bytes);
  const lines = new LineCounter();
  lines.addNewLine(0);
  const placeOf = (offset: number): string => `${fileName}:${lines.linePos(offset).line}`;
  const composer = new Composer({ uniqueKeys: false, version: '1.2' });
  const documents = [...composer.compose(boundedTokens(text, new Parser(lines.addNewLine), placeOf), true)];
  const [error] = documents.flatMap(({ errors, warnings }) => [
    ...errors,
    ...warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED'),
  ]);
  if (error) {
    const [cause, hint] = SYNTAX_ERRORS[error.code] ?? ['this is not valid YAML', ALIGN_IT];
    throw invalidAt(placeOf(error.pos[0]), cause, hint);
  }
  const [document, second] = documents.filter(
    ({ contents }) => !isScalar(contents) || contents.value !== null,
  );
  if (second) {
    throw invalidAt(placeOf(second.range[0]), 'a second YAML document starts here', 'Remove the "---" line.');
  }
  return { document, text, placeOf };
}

function decode(fileName: string, bytes: Uint8Array): string {
  if (bytes.length > MAX_FILE_BYTES) {
    throw invalidAt(
      fileName,
      `the file is larger than ${MAX_FILE_BYTES / 1024} KiB`,
      'Check that it is the right file.',
    );
  }
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  const unreadable = text.search(/[\0\ufffd]/);
  if (unreadable < 0) return text;
  throw invalidAt(
    `${fileName}:${lineNumberOf(text, unreadable)}`,
    'the file is not UTF-8 text',
    'Save it as UTF-8.',
  );
}

/** Stops at the limits while parsing, before a huge or deep file can cost time or stack. */
function* boundedTokens(
  text: string,
  parser: Parser,
  placeOf: UserDocument['placeOf'],
): Generator<CST.Token> {
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error') return;
    }
    if (parser.stack.length > MAX_NESTING + 2) throw tooDeep(placeOf(parser.offset));
    if (++count > MAX_TOKENS) throw tooMany(placeOf(parser.offset));
  }
  yield* parser.end();
}

export function tooMany(place: string): Error {
  return invalidAt(
    place,
    `the file is too long: the limit is ${MAX_VALUES} values, aliases expanded`,
    'Shorten it.',
  );
}
