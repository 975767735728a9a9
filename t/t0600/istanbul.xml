<?xml version="1.0" encoding="UTF-8"?>
<coverage generated="1" clover="3.2.0">
  <project>
    <file name="a.x" path="/ci/work/src/a.x">
      <line num="1" type="stmt" count="1"/>
      <line num="2" type="cond" count="5" truecount="1" falsecount="1"/>
      <line num="3" type="stmt" count="0"/>
    </file>
    <file name="b.x" path="/ci/work/src/b.x">
      <line num="1" type="stmt" count="1"/>
      <line num="4" type="stmt" count="0"/>
    </file>
  </project>
</coverage>
