/*!re2c
  // What all scanners share. Every line ends in '\n', which no rule reads past.
  re2c:yyfill:enable = 0;
  re2c:sentinel = 10;
  re2c:define:YYCTYPE = "unsigned char";
  re2c:define:YYCURSOR = cursor;
  re2c:define:YYMARKER = marker;

  blank = [ \t\r\f\v];
  // UTF-8 may be in names, but not the spaces, dashes and quotes that come with text copied from a manual.
  typographic = "\xc2\xa0" | "\xe2" [\x80\x88] [\x80-\xbf];
  foreign = [\x80-\xc1\xc3-\xe1\xe3-\xff] | "\xc2" [\x80-\x9f\xa1-\xbf] | "\xe2" [\x81-\x87\x89-\xbf];
  name_part = [a-zA-Z0-9_.$?] | foreign;
  name = ([a-zA-Z_.$] | foreign) name_part*;
  string = ["] ([^"\\\n] | [\\] [^\n])* ["];
  character = ['] ([^\\\n] | [\\] [^\n]) ['];
  line_end = "\n" | ";" | "//";
*/
