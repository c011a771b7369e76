<?xml version="1.0" encoding="UTF-8"?>
{%- macro format_counts(tests) %} tests="{{ tests|length }}"
{%- for name, outcome in [["failures", "failure"], ["errors", "error"], ["skipped", "skipped"]] %} {{ name }}="{{ tests|selectattr("outcome", "eq", outcome)|list|length }}"
{%- endfor %}
{%- endmacro %}
<testsuites name="popdiff">
{%- for suite in suites %}
  <testsuite name="{{ suite.name }}"{{ format_counts(suite.tests) }}>
    <properties>
      <property name="reference" value="{{ reference }}"/>
    {%- for note in notes %}
      <property name="note" value="{{ note }}"/>
    {%- endfor %}
    </properties>
  {%- for test in suite.tests %}
    <testcase classname="{{ suite.name }}" name="{{ test.name }}">
    {%- if test.outcome != "passed" %}<{{ test.outcome }} message="{{ test.message }}">{{ test.text }}</{{ test.outcome }}>
    {%- elif test.text %}<system-out>{{ test.text }}</system-out>
    {%- endif -%}
    </testcase>
  {%- endfor %}
  </testsuite>
{%- endfor %}
</testsuites>

