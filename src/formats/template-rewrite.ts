// Rewrites a parsed template so that every {{x}} is printed by a helper: quoting cannot be forgotten.
import Handlebars from 'handlebars';

type Statement = hbs.AST.Statement;
type Mustache = hbs.AST.MustacheStatement;
type Block = hbs.AST.BlockStatement;
type Content = Statement & { value: string };

export type Output = 'yaml' | 'text';

const BEFORE_A_VALUE = /(^|\n|[:?-][ \t]|[,[{])[ \t]*$/;
const AFTER_A_VALUE = /^[ \t]*($|\r?\n|[,\]}]|:(\s|$)|[ \t]#)/;

export function parseTemplate(source: string, output: Output): hbs.AST.Program {
  const program = Handlebars.parseWithoutProcessing(source);
  rewrite(program, output, source.split('\n'));
  return program;
}

function rewrite(program: hbs.AST.Program | undefined, output: Output, lines: string[]): void {
  if (!program) return;
  program.body = program.body.flatMap((node, index, body) => {
    const prefix = lines[node.loc.start.line - 1]?.slice(0, node.loc.start.column) ?? '';
    if (isBlock(node) && nameOf(node) === 'text' && output === 'yaml') {
      rewrite(node.program, 'text', lines);
      return textBlock(node, prefix);
    }
    if (isBlock(node)) for (const branch of [node.program, node.inverse]) rewrite(branch, output, lines);
    if (!isMustache(node)) return [node];
    if (output === 'text') return [printed(node, 'printText')];
    const previous = body[index - 1];
    if (nameOf(node) === 'block' && node.params.length > 0) {
      if (isContent(previous)) previous.value = previous.value.replace(/[ \t]+$/, '');
      return [{ ...node, hash: hashOf(node, 'afterKey', /[:-]\s*$/.test(prefix)) }];
    }
    if (!/(^|\s)#/.test(prefix)) requireWholeValue(node, previous, body[index + 1]);
    return [printed(node, 'printYaml')];
  });
}

/** `{{name}}-data` or `"{{name}}"` would work until the day that a value needs quotes. */
function requireWholeValue(node: Mustache, previous?: Statement, next?: Statement): void {
  if (
    isMustache(next) ||
    (isContent(previous) && !BEFORE_A_VALUE.test(previous.value)) ||
    (isContent(next) && !AFTER_A_VALUE.test(next.value))
  ) {
    throw new Error(
      `template line ${node.loc.start.line}: {{${nameOf(node)}}} must be a whole YAML value, without quotes; use concat or {{#text}}`,
    );
  }
}

function printed(node: Mustache, printer: string): Mustache {
  const { path, params, hash, loc } = node;
  const value = params.length > 0 ? { type: 'SubExpression', path, params, hash, loc } : path;
  return {
    ...node,
    path: { type: 'PathExpression', data: false, depth: 0, parts: [printer], original: printer, loc },
    params: [value],
    hash: hashOf(node, 'name', nameOf(node)),
  };
}

/** A body that starts on its own line loses that line break and its indent, as in a YAML text block. */
function textBlock(node: Block, prefix: string): Statement[] {
  const [first] = node.program.body;
  const last = node.program.body.at(-1);
  const margin = isContent(first) ? /^[ \t]*\r?\n( *)/.exec(first.value)?.[1] : undefined;
  if (isContent(first) && margin !== undefined) {
    if (isContent(last)) last.value = last.value.replace(/\n[ \t]+$/, '\n');
    dedent(node.program, margin);
    first.value = first.value.replace(/^[ \t]*\r?\n/, '');
    node.hash = hashOf(node, 'indent', prefix.search(/[^ -]|$/) + 2);
  }
  // Handlebars drops the line of a tag that stands alone. A comment on each side keeps the YAML around it.
  const fence = { type: 'CommentStatement', value: '', strip: {}, loc: node.loc };
  return [fence, node, fence];
}

function dedent(program: hbs.AST.Program | undefined, margin: string): void {
  for (const node of program?.body ?? []) {
    if (isContent(node)) node.value = node.value.replaceAll(`\n${margin}`, '\n');
    if (isBlock(node)) for (const branch of [node.program, node.inverse]) dedent(branch, margin);
  }
}

function hashOf({ loc }: Statement, key: string, value: string | number | boolean): hbs.AST.Hash {
  const type =
    typeof value === 'string'
      ? 'StringLiteral'
      : typeof value === 'number'
        ? 'NumberLiteral'
        : 'BooleanLiteral';
  const literal = { type, value, original: value, loc };
  return { type: 'Hash', pairs: [{ type: 'HashPair', key, value: literal, loc }], loc };
}

function nameOf(node: Mustache | Block): string {
  return (node.path as hbs.AST.PathExpression).original;
}

function isMustache(node?: Statement): node is Mustache {
  return node?.type === 'MustacheStatement';
}

function isBlock(node: Statement): node is Block {
  return node.type === 'BlockStatement';
}

function isContent(node?: Statement): node is Content {
  return node?.type === 'ContentStatement';
}
