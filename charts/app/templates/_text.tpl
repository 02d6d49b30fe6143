{{/* One quoted line. Helm deletes "<no value>" from its output, so "<" is written as an escape. */}}
{{- define "app.text" -}}
{{ quote . | replace "<" "\\u003c" }}
{{- end }}

{{/* For variables and commands, in which the kubelet expands $(NAME) and turns $$ into $. */}}
{{- define "app.literal" -}}
{{ include "app.text" (regexReplaceAll `(\${2,})|(\$)(\()` . "${1}${1}${2}${2}${3}") }}
{{- end }}

{{- define "app.words" -}}
[{{ range $index, $word := . }}{{ if $index }}, {{ end }}{{ include "app.literal" $word }}{{ end }}]
{{- end }}
