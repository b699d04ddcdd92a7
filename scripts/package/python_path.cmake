# Run while installing. Python looks for packages under ~/.local, /usr/local and its environments,
# in a folder whose name has its version. A .pth file there leads to `python_dir`.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)
find_program(python python3 HINTS "${prefix}/bin")
if(NOT python OR IS_ABSOLUTE "${python_dir}")
  return()
endif()

execute_process(COMMAND "${python}" -c [[
import os, site, sys, sysconfig
prefix, package = sys.argv[1], os.path.join(*sys.argv[1:])
searched = [path for path in site.getsitepackages() if path.startswith(prefix + "/lib/")]
if package not in searched:
    print((searched + [sysconfig.get_path("purelib", "posix_user", {"userbase": prefix})])[0])
]] "${prefix}" "${python_dir}" OUTPUT_VARIABLE site OUTPUT_STRIP_TRAILING_WHITESPACE)
if(site)
  file(RELATIVE_PATH way "${site}" "${prefix}/${python_dir}")
  message(STATUS "Installing: $ENV{DESTDIR}${site}/cmg_labels.pth")
  file(WRITE "$ENV{DESTDIR}${site}/cmg_labels.pth" "${way}\n")
  list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${site}/cmg_labels.pth")
endif()
