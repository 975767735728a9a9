<?xml version="1.0"?>
<!DOCTYPE coverage SYSTEM "coverage-04.dtd">
<coverage>
  <sources><source>/ci/work/src</source></sources>
  <packages><package name="src"><classes>
    <class name="a" filename="a.x">
      <methods><method name="main"><lines><line number="9" hits="1"/></lines></method></methods>
      <lines>
        <line number="1" hits="1"/>
        <line number="2" hits="0" branch="true" condition-coverage="0% (0/2)"/>
        <line number="2" hits="5" branch="true" condition-coverage="50% (1/2)"/>
        <line number="3" hits="0"/>
      </lines>
    </class>
    <class name="b" filename="b.x">
      <methods><method name="only"><lines>
        <line number="1" hits="1"/>
        <line number="4" hits="0"/>
      </lines></method></methods>
    </class>
  </classes></package></packages>
</coverage>
