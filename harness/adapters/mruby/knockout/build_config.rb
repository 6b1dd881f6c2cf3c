# An mruby that builds quickly, with every gem that has a barrier call or that the adapter uses.
MRuby::Build.new do |conf|
  conf.toolchain :gcc
  conf.cc.flags = %w[-std=gnu99 -O1 -fPIC]
  %w[array-ext hash-ext enum-ext object-ext class-ext proc-ext kernel-ext fiber struct random
     metaprog method eval binding compiler set].each do |gem|
    conf.gem core: "mruby-#{gem}" if File.directory?("#{MRUBY_ROOT}/mrbgems/mruby-#{gem}")
  end
end
