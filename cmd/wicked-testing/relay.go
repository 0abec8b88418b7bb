package main

import "github.com/wicked-testing/wicked-testing/internal/model"

func init() { helpers[model.HelperArg] = model.Main }
