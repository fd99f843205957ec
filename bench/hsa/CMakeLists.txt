if(NOT HSA_MISSING)
    add_instruction_count(hsa hsa-runtime64 ${HSA_INCLUDE_DIR})
endif()
