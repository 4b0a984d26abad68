// Chat templates written for these tests. The Jinja ones apply the role rules of the Gemma and Mistral families.

const ALTERNATION_CHECK = `
{%- set state = namespace(expected='user') -%}
{%- for message in messages if message.role in ['user', 'assistant'] and not message.tool_calls -%}
  {%- if message.role != state.expected -%}{{ raise_exception('User and assistant roles must alternate') }}{%- endif -%}
  {%- set state.expected = 'assistant' if message.role == 'user' else 'user' -%}
{%- endfor -%}`;

const GENERATION_PROMPT = String.raw`{%- if add_generation_prompt -%}{{ '<|im_start|>assistant\n' }}{%- endif -%}`;

/** Requires alternating roles, and has no syntax for tools. */
export const JINJA_WITHOUT_TOOLS = String.raw`${ALTERNATION_CHECK}
{%- for message in messages -%}
  {{ '<|im_start|>' + message.role + '\n' + message.content + '<|im_end|>\n' }}
{%- endfor -%}
${GENERATION_PROMPT}`;

/** Requires alternating roles, apart from tool calls and their results. */
export const JINJA_WITH_TOOLS = String.raw`${ALTERNATION_CHECK}
{%- if tools -%}{{ '<|im_start|>tools\n' }}{{ tools | tojson }}{{ '<|im_end|>\n' }}{%- endif -%}
{%- for message in messages -%}
  {{ '<|im_start|>' + message.role + '\n' + (message.content or '') }}
  {%- for call in message.tool_calls or [] -%}
    {{ '<tool_call>\n{"name": "' + call.function.name + '", "arguments": ' }}
    {{- call.function.arguments | tojson }}{{ '}\n</tool_call>' }}
  {%- endfor -%}
  {{ '<|im_end|>\n' }}
{%- endfor -%}
${GENERATION_PROMPT}`;

export const GO_WITHOUT_TOOLS = `{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
`;

export const GO_WITH_TOOLS = `{{ if .Tools }}<|im_start|>tools
{{ .Tools }}<|im_end|>
{{ end }}{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}{{ if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}{{ end }}<|im_end|>
{{ end }}<|im_start|>assistant
`;
