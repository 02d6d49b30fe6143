{{- if .Values.crds.enabled }}
{{- $text := dict "type" "string" }}
{{- $texts := dict "type" "array" "items" $text }}
{{- $selectors := dict "type" "array" "items" (dict "type" "object" "x-kubernetes-preserve-unknown-fields" true) }}
{{- $pool := dict "addresses" $texts "autoAssign" (dict "type" "boolean" "default" true) "avoidBuggyIPs" (dict "type" "boolean" "default" false) }}
{{- $advertisement := dict "ipAddressPools" $texts "interfaces" $texts "nodeSelectors" $selectors }}
{{- range $kind, $fields := dict "IPAddressPool" $pool "L2Advertisement" $advertisement }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ lower $kind }}s.metallb.io
spec:
  group: metallb.io
  scope: Namespaced
  names: { kind: {{ $kind }}, plural: {{ lower $kind }}s }
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: { status: {} }
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: { type: object, properties: {{ toJson $fields }} }
            status: { type: object, x-kubernetes-preserve-unknown-fields: true }
{{- end }}
{{- end }}
