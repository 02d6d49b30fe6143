import fc from 'fast-check';

/** What YAML 1.1, Handlebars, Helm, Flux or the kubelet would take for something other than text. */
export const awkward = [
  ...['', ' ', 'no', 'null', '~', '0123', '1e3', '1.10', '12345678901234567890', '2001-01-01', '0X1F', '<<'],
  ...['$', '$$', '$(HOME)', '${HOME}', '$(', ')', '{{ .Release.Name }}', '<no value>', '%s', '\\', '\\u003c'],
  ...[
    '"',
    "'",
    ': ',
    ' #',
    '- ',
    '*a',
    '&a',
    '!!',
    '|',
    '\n',
    '\n---\n',
    '\r\n',
    '\t',
    'é',
    '😀',
    '\u2028',
    '\x1b',
    '\ufeff',
    '\xa0',
  ],
];
export const texts = fc
  .array(fc.oneof(fc.constantFrom(...awkward), fc.string({ unit: 'grapheme', maxLength: 4 })), {
    maxLength: 5,
  })
  .map((parts) => parts.join(''));
