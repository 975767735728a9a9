<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">
<report name="sample">
  <package name="src">
    <sourcefile name="a.x">
      <line nr="1" mi="0" ci="3" mb="0" cb="0"/>
      <line nr="2" mi="1" ci="2" mb="1" cb="1"/>
      <line nr="3" mi="4" ci="0" mb="0" cb="0"/>
    </sourcefile>
    <sourcefile name="b.x">
      <line nr="1" mi="0" ci="1" mb="0" cb="0"/>
      <line nr="4" mi="2" ci="0" mb="0" cb="0"/>
    </sourcefile>
  </package>
</report>
