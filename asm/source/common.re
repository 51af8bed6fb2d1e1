/*!re2c
  // What all scanners share. Every line ends in '\n', which no rule reads past.
  re2c:yyfill:enable = 0;
  re2c:sentinel = 10;
  re2c:define:YYCTYPE = "unsigned char";
  re2c:define:YYCURSOR = cursor;
  re2c:define:YYMARKER = marker;

  blank = [ \t\r\f\v];
  name_part = [a-zA-Z0-9_.$?\x80-\xff];
  name = [a-zA-Z_.$\x80-\xff] name_part*;
  string = ["] ([^"\\\n] | [\\] [^\n])* ["];
  character = ['] ([^\\\n] | [\\] [^\n]) ['];
  line_end = "\n" | ";" | "//";
*/
