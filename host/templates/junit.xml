<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{{ cases | length }}" failures="{{ failures }}" errors="{{ errors }}" time="{{ seconds }}">
  <testsuite name="mandelpipe verify: {{ design }}" tests="{{ cases | length }}" failures="{{ failures }}" errors="{{ errors }}" skipped="{{ skipped }}" time="{{ seconds }}">
    <properties>
      <property name="checked" value="{{ checked }}"/>
    </properties>
{% for case in cases %}
    <testcase classname="mandelpipe.verify" name="{{ case.name }}" time="{{ case.seconds }}">
{% if case.mark %}
{% set mark, reason = case.mark %}
      <{{ mark }} message="{{ reason | lines | first }}">{{ reason }}</{{ mark }}>
{% endif %}
      <system-out>{{ case.command }}</system-out>
    </testcase>
{% endfor %}
  </testsuite>
</testsuites>
