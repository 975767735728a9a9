<?xml version="1.0" encoding="UTF-8"?>
<coverage generated="1" clover="4.4.1">
  <project><package name="src">
    <file name="C:\work\src\a.x">
      <line num="1" type="method" count="1"/>
      <line num="2" type="stmt" count="5"/>
      <line num="2" type="cond" truecount="5" falsecount="0"/>
      <line num="3" type="stmt" count="0"/>
    </file>
    <file name="C:\work\src\b.x">
      <line num="1" type="stmt" count="1"/>
      <line num="4" type="stmt" count="0"/>
    </file>
  </package></project>
</coverage>
