find_package(nlohmann_json REQUIRED)

# The page's three files become two strings, between which the profiler puts its data.
function(embed_profile_page)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html page/page.css page/page.js)
  file(READ page/page.html page)
  file(READ page/page.css style)
  file(READ page/page.js script)
  string(REGEX MATCH "^(.*)DATA(.*)$" page "${page}")
  set(after_data "${CMAKE_MATCH_2}")
  string(CONFIGURE "${CMAKE_MATCH_1}" before_data @ONLY)
  string(CONFIGURE "${after_data}" after_data @ONLY)
  configure_file(page/page_text.hpp.in page/page_text.hpp @ONLY)
endfunction()
embed_profile_page()

gcn_layer(gcn_profile
  SOURCES advice.cpp banks.cpp global_traffic.cpp kernel_profile.cpp occupancy_analysis.cpp profile_json.cpp
          profiler.cpp ranking.cpp recorder.cpp recorder_team.cpp summary.cpp text_table.cpp
  PUBLIC gcn_runtime
  PRIVATE nlohmann_json::nlohmann_json)
