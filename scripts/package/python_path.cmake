# Run while installing. Python looks for packages under ~/.local, /usr/local and its environments,
# in a folder whose name has its version. A .pth file there leads to `python_dir`.
if(IS_ABSOLUTE "${python_dir}")
  return()
endif()
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}" ABSOLUTE)

foreach(python "${prefix}/bin/python3" python3 /usr/bin/python3)
  execute_process(COMMAND "${python}" -c [[
import os, site, sys, sysconfig
prefix, package = sys.argv[1], os.path.join(*sys.argv[1:])
searched = [path for path in site.getsitepackages() if path.startswith(prefix + "/lib/")]
if prefix.endswith("/.local"):
    searched.append(sysconfig.get_path("purelib", "posix_user", {"userbase": prefix}))
if searched and package not in searched:
    print(searched[0], end="")
]] "${prefix}" "${python_dir}" OUTPUT_VARIABLE site ERROR_QUIET)
  list(FIND CMAKE_INSTALL_MANIFEST_FILES "${site}/cmg_labels.pth" written)
  if(site AND written LESS 0)
    file(RELATIVE_PATH way "${site}" "${prefix}/${python_dir}")
    message(STATUS "Installing: $ENV{DESTDIR}${site}/cmg_labels.pth")
    file(WRITE "$ENV{DESTDIR}${site}/cmg_labels.pth" "${way}\n")
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${site}/cmg_labels.pth")
  endif()
endforeach()
