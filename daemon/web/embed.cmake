# cmake -DOUTPUT=FILE -DSITE=DIR -DDOCS=DIR -DCHART=FILE -DCMARK=PROGRAM -P embed.cmake
set(rows "")
function(embed path contents)
  string(APPEND rows "    {\"${path}\", R\"embedded(${contents})embedded\"},\n")
  set(rows "${rows}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE names RELATIVE ${SITE} ${SITE}/*)
foreach(name IN LISTS names)
  file(READ ${SITE}/${name} contents)
  embed(/${name} "${contents}")
endforeach()

file(READ ${CHART} contents)
embed(/page/chart.min.js "${contents}")

file(GLOB_RECURSE names RELATIVE ${DOCS} ${DOCS}/*.md)
foreach(name IN LISTS names)
  execute_process(COMMAND ${CMARK} --extension table ${DOCS}/${name} OUTPUT_VARIABLE contents COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE .md .html name ${name})
  embed(/page/docs/${name} "${contents}")
endforeach()

file(WRITE ${OUTPUT} "#include <map>
#include <string_view>

namespace runnerwatch::web {
const std::map<std::string_view, std::string_view>& embedded_files() {
  static const std::map<std::string_view, std::string_view> files{
${rows}  };
  return files;
}
}
")
